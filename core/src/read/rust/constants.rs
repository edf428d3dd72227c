//! The integer constants that array lengths and discriminants need.

use syn::{BinOp, Expr, UnOp};

use super::types::{Binding, Resolver};

impl Resolver<'_> {
    pub(super) fn constant(&mut self, expression: &Expr) -> Option<i128> {
        self.nested(|resolver| resolver.evaluate(expression)).flatten()
    }

    pub(super) fn named_constant(&mut self, name: &str) -> Option<i128> {
        match (self.bindings.get(name), self.items.constants.get(name).map(Vec::as_slice)) {
            (Some(Binding::Constant(value)), _) => *value,
            (None, Some([only])) => self.constant(only),
            _ => None,
        }
    }

    fn evaluate(&mut self, expression: &Expr) -> Option<i128> {
        match expression {
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(int), .. }) => int.base10_parse().ok(),
            Expr::Paren(syn::ExprParen { expr, .. }) => self.constant(expr),
            Expr::Cast(cast) => {
                // A cast that changes the value is not modelled.
                let bits = self.shape(&cast.ty).size().map(crate::base::units::Size::bytes)? * 8;
                self.constant(&cast.expr).filter(|value| (0..1 << (bits.clamp(1, 127) - 1)).contains(value))
            }
            // `{ N + 1 }` as a generic argument.
            Expr::Verbatim(tokens) => match tokens.clone().into_iter().next()? {
                proc_macro2::TokenTree::Group(block) => self.constant(&syn::parse2(block.stream()).ok()?),
                _ => None,
            },
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => self.constant(expr)?.checked_neg(),
            Expr::Path(path) => self.named_constant(&path.path.segments.last()?.ident.to_string()),
            Expr::Call(call) if let Expr::Path(function) = &*call.func => {
                let last = function.path.segments.last()?;
                let extent = self.first_argument(last)?.extent?;
                [("size_of", extent.size.bytes()), ("align_of", extent.align.bytes())]
                    .into_iter()
                    .find(|(name, _)| last.ident == name)
                    .map(|(_, bytes)| bytes.into())
            }
            Expr::Binary(binary) => {
                let (a, b) = (self.constant(&binary.left)?, self.constant(&binary.right)?);
                match binary.op {
                    BinOp::Add(_) => a.checked_add(b),
                    BinOp::Sub(_) => a.checked_sub(b),
                    BinOp::Mul(_) => a.checked_mul(b),
                    BinOp::Div(_) => a.checked_div(b),
                    BinOp::Rem(_) => a.checked_rem(b),
                    BinOp::Shl(_) => a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?),
                    BinOp::Shr(_) => a.checked_shr(b.try_into().ok()?),
                    BinOp::BitAnd(_) => Some(a & b),
                    BinOp::BitOr(_) => Some(a | b),
                    BinOp::BitXor(_) => Some(a ^ b),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
