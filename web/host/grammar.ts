// Colours for every input language. They differ only in their comments, so one tokenizer serves.

import { StreamLanguage, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";

const words = (list: string): Set<string> => new Set(list.split(" "));

const KEYWORDS = words(
  "define declare type attributes target internal private ptx_kernel amdgpu_kernel byval byref sret align alignstack " +
    "addrspace signext zeroext inreg noalias ret store load call struct class union enum typedef using template " +
    "typename namespace extern static const constexpr alignas sizeof static_assert public virtual operator return " +
    "inline if else for while kernel global local constant restrict pub fn unsafe mut use impl let code arg " +
    "import from as def with in",
);
const TYPES = words(
  "void ptr half bfloat float double fp128 bool char short int long unsigned signed dim3 usize isize uchar ushort uint ulong",
);
const TYPE_PATTERN = /^([iuf]\d+|\w+_t|u?(char|short|int|long|longlong|float|double|half)\d+|__half2?|__int128)$/;

const LINE_COMMENTS: Record<string, string> = { llvm: ";", python: "#" };
const lineComment = (language: string): string => LINE_COMMENTS[language] ?? "//";

function word(text: string): string | null {
  if (TYPES.has(text) || TYPE_PATTERN.test(text)) return "typeName";
  return KEYWORDS.has(text) || text.startsWith("__") ? "keyword" : null;
}

function token(stream: StringStream, state: { inComment: boolean }, language: string): string | null {
  if (state.inComment || stream.match("/*")) {
    state.inComment = !stream.match(/.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.match(lineComment(language))) {
    stream.skipToEnd();
    return "comment";
  }
  // What Python has between triple quotes is usually a kernel, so it is coloured as code.
  if (language === "python" && stream.match(/"""|'''|'([^'\\]|\\.)*'/)) return "string";
  if (stream.match(/"([^"\\]|\\.)*"/)) return "string";
  if (stream.match(/#\s*\w+|#!?\[.*?\]/) || (language === "ptx" && stream.match(/\.\w+/))) return "meta";
  if (stream.match(/[%@][-\w.$]+/)) return "labelName";
  if (stream.match(/\d[\w.]*/)) return "number";
  if (stream.match(/[A-Za-z_]\w*/)) return word(stream.current());
  stream.next();
  return null;
}

export function grammar(language: string): Extension {
  return StreamLanguage.define({
    startState: () => ({ inComment: false }),
    token: (stream, state) => token(stream, state, language),
    languageData: { commentTokens: { line: lineComment(language) } },
  });
}
