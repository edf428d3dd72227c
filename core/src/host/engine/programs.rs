//! Programs and modules: the source that each is made from, and the options that it is built with.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::text::Segment;
use super::{Cell, Dependence, Guard, Key, Kind, Machine, ObjectId, Piece, Symbol, Text, Value};
use crate::base::limits;
use crate::model::launch::{Build, EmbeddedSource, HOLE, Location, Origin, SourcePart, macro_name};
use crate::read::build_options;
use crate::read::project::{Project, base_name};

const SOURCE: Key = Key::Variable(0);
const OPTIONS: Key = Key::Variable(1);
const INSTANCES: Key = Key::Variable(2);

/// Ends each option of a list, which may hold spaces.
const OPTION_END: &str = "\0";

/// A program as it was when a kernel was taken from it.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub guard: Guard,
    source: Value,
    /// Null if the program was not seen to be built, as one that is loaded from a file is not.
    options: Value,
    instances: Value,
}

/// Where a kernel's code comes from, on some paths.
#[derive(Default)]
pub(super) struct Provenance {
    pub origins: Vec<Origin>,
    pub build: Build,
}

/// Each distinct source, so that it is put together once.
#[derive(Default)]
pub(super) struct Sources {
    by_pieces: FxHashMap<Vec<usize>, (Text, Option<Origin>)>,
    /// What the spellings of one option mean.
    options: FxHashMap<Vec<String>, Build>,
}

impl Machine {
    /// `source` is a text, in which [`Piece::File`] stands for a file. A program that is made from another, as a
    /// module is from NVRTC's PTX, is that one.
    pub fn new_program(&mut self, source: &Value) -> Value {
        self.map(source, |machine, source| {
            if machine.is_program(source) {
                return source.clone();
            }
            let object = machine.new_object(Kind::Program, None);
            machine.declare(Cell { object, key: SOURCE }, source.clone());
            machine.note_effect();
            machine.run.outcome.makes = true;
            machine.depend_softly(source);
            Value::Object(object)
        })
    }

    pub fn is_program(&self, value: &Value) -> bool {
        matches!(value, Value::Object(object) if self.kind(*object) == Kind::Program)
    }

    /// The text that stands for the file at `path`. Of a path that is partly known, its known end counts.
    pub fn file_contents(&mut self, path: &Value) -> Value {
        let path = self.plain_texts(path);
        self.map(&path, |machine, path| {
            let Value::Text(text) = path else { return path.clone() };
            let parts = text.parts();
            match &parts[..] {
                [whole] => Value::Text(Text::of([Piece::File(whole.as_str().into())])),
                [.., last] if let Some((_, end)) = last.split_once('/') => {
                    Value::Text(Text::of([Piece::File(end.into())]))
                }
                // `folder + "blur.cl"`
                [.., last] if last.starts_with(char::is_alphabetic) && last.contains('.') => {
                    Value::Text(Text::of([Piece::File(last.as_str().into())]))
                }
                _ => machine.derive("read", std::slice::from_ref(path), None, super::Sort::Any),
            }
        })
    }

    /// One text for a list of options, each of which is one option whatever spaces it holds.
    pub fn option_list(&mut self, list: ObjectId) -> Value {
        self.join_items(list, OPTION_END)
    }

    /// The items of a list as one text, with `ending` after each.
    pub fn join_items(&mut self, list: ObjectId, ending: &str) -> Value {
        let items = self.items(list);
        let mut parts = Vec::new();
        for item in items.known {
            let element = self.read(item.cell);
            let element = self.text_at(&element);
            if !element.is_null() {
                let part = self.concatenate(&[element, Value::text(ending)]);
                parts.push(self.either(item.guard, part, Value::text("")));
            }
        }
        parts.extend(items.rest.map(|rest| match rest.first_unknown() {
            Some(symbol) => Value::Unknown(symbol),
            None => self.unknown(super::Cause::Loop),
        }));
        self.concatenate(&parts)
    }

    /// `options` is one string, or what [`Self::option_list`] gave. Null is no option.
    pub fn build_program(&mut self, program: &Value, options: &Value) {
        let options = self.map(options, |_, one| if one.is_null() { Value::text("") } else { one.clone() });
        self.note_effect();
        self.depend_softly(&options);
        self.change_programs(program, OPTIONS, &mut |_, _| options.clone());
    }

    /// Adds to the options, which are a list, of a program that is built.
    pub fn add_option(&mut self, program: &Value, option: &str) {
        self.change_programs(program, OPTIONS, &mut |machine, earlier| {
            machine.concatenate(&[
                earlier,
                Value::text(OPTION_END),
                Value::text(option),
                Value::text(OPTION_END),
            ])
        });
    }

    /// Asks for a template's instance, as `nvrtcAddNameExpression` and CuPy's `name_expressions` do.
    pub fn name_instance(&mut self, program: &Value, name: &Value) {
        self.change_programs(program, INSTANCES, &mut |machine, earlier| {
            let earlier =
                machine.map(&earlier, |_, one| if one.is_null() { Value::text("") } else { one.clone() });
            machine.concatenate(&[earlier, name.clone(), Value::text(OPTION_END)])
        });
    }

    fn change_programs(
        &mut self,
        program: &Value,
        key: Key,
        change: &mut dyn FnMut(&mut Self, Value) -> Value,
    ) {
        let outer = self.run.path;
        for alternative in self.alternatives(program) {
            match alternative.value {
                Value::Object(object) if self.kind(object) == Kind::Program => {
                    self.run.path = self.guards.and(outer, alternative.guard);
                    let earlier = self.read(Cell { object, key });
                    let value = change(self, earlier);
                    self.write(Cell { object, key }, value);
                }
                other => self.depend_softly(&other),
            }
        }
        self.run.path = outer;
    }

    /// Callers may say more of this value, though a launch can be judged without.
    pub fn depend_softly(&mut self, value: &Value) {
        for one in value.possibilities() {
            let symbols = match one {
                Value::Unknown(symbol) => vec![*symbol],
                Value::Text(text) => text.holes().collect(),
                _ => Vec::new(),
            };
            for symbol in symbols {
                self.want_stores_of(symbol);
                self.run.outcome.gains_from_callers |= self.dependence(symbol) == Dependence::Parameter;
            }
        }
    }

    pub(super) fn snapshots(&mut self, program: &Value) -> Vec<Snapshot> {
        let mut snapshots = Vec::new();
        for alternative in self.alternatives(program) {
            let guard = alternative.guard;
            match alternative.value {
                Value::Object(object) if self.kind(object) == Kind::Program => {
                    let [source, options, instances] =
                        [SOURCE, OPTIONS, INSTANCES].map(|key| self.read(Cell { object, key }));
                    snapshots.push(Snapshot { guard, source, options, instances });
                }
                // Code that is not followed has made a program of this text.
                source @ Value::Text(_) => {
                    snapshots.push(Snapshot { guard, source, options: Value::Null, instances: Value::Null });
                }
                other => self.depend_softly(&other),
            }
        }
        snapshots
    }

    /// Of the programs that a kernel may be from where `path` holds.
    pub(super) fn provenance(
        &mut self,
        snapshots: &[Snapshot],
        path: Guard,
        project: &Project<'_>,
        from: &str,
    ) -> Provenance {
        let mut possible: Vec<&Snapshot> =
            snapshots.iter().filter(|one| self.guards.can_both_hold(path, one.guard)).collect();
        // A binary beside a program that is built from source is a cache of it.
        let has_text =
            |one: &&Snapshot| one.source.possibilities().any(|source| matches!(source, Value::Text(_)));
        if possible.iter().any(has_text) {
            possible.retain(has_text);
        }
        let mut provenance = Provenance::default();
        let mut builds = Vec::new();
        for snapshot in possible {
            let path = self.guards.and(path, snapshot.guard);
            let mut is_open = false;
            for source in self.alternatives_under(path, &snapshot.source) {
                let Value::Text(text) = source.value else { continue };
                for plain in self.sources_under(&text, path, &mut is_open) {
                    // Of several strings that are not known, one may be a prelude that defines macros.
                    let is_joined = plain.pieces().count() > 1;
                    let origin = self.origin(plain, project, from);
                    is_open |= origin.is_none() && is_joined;
                    provenance.origins.extend(origin);
                }
            }
            for options in self.alternatives_under(path, &snapshot.options) {
                if options.value != Value::Null {
                    let path = self.guards.and(path, options.guard);
                    let text = self.text_of(&options.value);
                    let build = self.build_under(&text, path);
                    builds.push(Build { is_closed: build.is_closed && !is_open, ..build });
                }
            }
            for instances in snapshot.instances.possibilities() {
                let Value::Text(text) = instances else { continue };
                let names = self.spelled_words(text, path).into_iter().flatten();
                let names: Vec<String> = names
                    .flat_map(|all| all.split(OPTION_END).map(str::to_owned).collect::<Vec<_>>())
                    .collect();
                provenance
                    .build
                    .instances
                    .extend(names.into_iter().filter(|name| !name.is_empty() && !name.contains(HOLE)));
            }
        }
        if let Some(build) = builds.into_iter().reduce(Build::either) {
            provenance.build = Build { instances: provenance.build.instances, ..build };
        }
        provenance
    }

    /// A source that can be put together in too many ways is read without its doubtful pieces.
    fn sources_under(&mut self, text: &Text, path: Guard, is_open: &mut bool) -> Vec<Text> {
        if let Some(ways) = self.spell_out(text, path, limits::SOURCE_VARIANTS) {
            return ways.iter().map(|way| self.text_of(&way.value)).collect();
        }
        *is_open = true;
        let mut pieces = Vec::new();
        for Segment { guard, piece } in text.segments() {
            let is_directive =
                matches!(piece, Piece::Known { text, .. } if text.trim_start().starts_with('#'));
            if self.guards.implies(path, *guard) {
                pieces.push(piece.clone());
            } else if self.guards.can_both_hold(path, *guard) && !is_directive {
                pieces.push(Piece::Hole(self.any_symbol()));
            }
        }
        vec![Text::of(pieces)]
    }

    fn any_symbol(&self) -> Symbol {
        self.object(self.globals).unknown.expect("the globals are made with an unknown")
    }

    /// The source that a plain text is. None if nothing of it is known.
    pub(super) fn origin(&mut self, text: Text, project: &Project<'_>, from: &str) -> Option<Origin> {
        let identity = |piece: &Piece| match piece {
            Piece::Known { text, .. } | Piece::File(text) => text.as_ptr().addr(),
            Piece::Hole(_) => 0,
        };
        let key: Vec<usize> = text.pieces().map(identity).collect();
        // The text is kept beside its key, so that those addresses are not used again.
        let entry = self
            .sources
            .by_pieces
            .entry(key)
            .or_insert_with(|| (text.clone(), assemble(&text, project, from)));
        entry.1.clone()
    }

    /// The ways in which each option can be spelled. Options are taken one by one, as their number of ways multiplies.
    fn spelled_words(&mut self, text: &Text, path: Guard) -> Vec<Vec<String>> {
        let known = |segment: &Segment| match &segment.piece {
            Piece::Known { text, .. } => Some(text.clone()),
            _ => None,
        };
        let is_list = text.segments().iter().filter_map(known).any(|text| text.contains(OPTION_END));
        let is_break = |character: char| if is_list { character == '\0' } else { character.is_whitespace() };
        let is_one_word = |before: &Segment, after: &Segment| {
            let (before, after) = (known(before).unwrap_or_default(), known(after).unwrap_or_default());
            !(before.ends_with(is_break) || (!is_list && after.starts_with(is_break)))
        };
        let mut words = Vec::new();
        let mut start = 0;
        let mut end = 0;
        for word in text.segments().chunk_by(is_one_word) {
            end += word.len();
            // A flag such as `-D` stays with the word that is its value.
            let spelled: String =
                word.iter().map(|segment| known(segment).unwrap_or(HOLE.into()).to_string()).collect();
            let last = spelled.split(is_break).rfind(|part| !part.is_empty());
            let is_unfinished = last.map_or(start + word.len() < end, build_options::lacks_value);
            if is_unfinished && end < text.segments().len() {
                continue;
            }
            let segments = &text.segments()[start..end];
            start = end;
            let ways = self.spell_out(&Text::from_segments(segments), path, limits::OPTION_VARIANTS);
            let spell = |way: &super::Alternative| match &way.value {
                Value::Text(text) => text.parts().join(HOLE),
                _ => HOLE.to_owned(),
            };
            words.push(ways.map_or_else(|| vec![HOLE.to_owned()], |ways| ways.iter().map(spell).collect()));
        }
        words
    }

    fn build_under(&mut self, options: &Text, path: Guard) -> Build {
        // Of options that are put together in very many ways, only the pieces that are always there are read.
        let is_doubtful = |segment: &&Segment| segment.guard != Guard::ALWAYS;
        if options.segments().iter().filter(is_doubtful).count() > limits::DOUBTFUL_OPTIONS {
            let hole = Piece::Hole(self.any_symbol());
            let space = Piece::Known { text: " ".into(), location: None };
            let mut pieces = Vec::new();
            let mut possible = Vec::new();
            for segment in options.segments() {
                if !is_doubtful(&segment) || self.guards.implies(path, segment.guard) {
                    pieces.push(segment.piece.clone());
                } else if self.guards.can_both_hold(path, segment.guard) {
                    if let Piece::Known { text, .. } = &segment.piece {
                        let names = text
                            .split_whitespace()
                            .filter_map(|word| word.strip_prefix("-D"))
                            .map(macro_name);
                        possible.extend(names.map(str::to_owned));
                    }
                    if pieces.last() != Some(&hole) {
                        pieces.extend([space.clone(), hole.clone()]);
                    }
                }
            }
            let mut build = Build { is_closed: false, ..self.build_under(&Text::of(pieces), path) };
            possible.sort_unstable();
            possible.dedup();
            possible.retain(|name| build.defines.iter().all(|define| macro_name(define) != name));
            build.possible_defines.append(&mut possible);
            return build;
        }
        let mut whole = Build { is_seen: true, is_closed: true, ..Build::default() };
        for spellings in self.spelled_words(options, path) {
            let read = |spelling: &String| match spelling.contains(OPTION_END) {
                true => build_options::read(spelling.split(OPTION_END)),
                false => build_options::read(spelling.split_whitespace()),
            };
            let either = |all: &Vec<String>| all.iter().map(read).reduce(Build::either).unwrap_or_default();
            whole.extend(self.sources.options.entry(spellings).or_insert_with_key(either).clone());
        }
        whole
    }
}

fn assemble(text: &Text, project: &Project<'_>, from: &str) -> Option<Origin> {
    let mut whole = String::new();
    let mut parts = Vec::new();
    for piece in text.pieces() {
        let start = whole.len();
        match piece {
            Piece::Known { text, location } => {
                whole += text;
                parts.extend(
                    location.clone().map(|location| SourcePart { range: start..whole.len(), location }),
                );
            }
            Piece::File(path) => {
                let file = project.find(from, path).or_else(|| project.find(from, base_name(path)));
                let is_alone = text.pieces().all(|other| other == piece || is_blank(other));
                match file {
                    _ if is_alone => {
                        return Some(Origin::File(file.map_or(&**path, |file| &file.name).to_owned()));
                    }
                    Some(file) => {
                        whole += &file.text;
                        let location = Location::new(file.name.as_str(), 0..file.text.len());
                        parts.push(SourcePart { range: start..whole.len(), location });
                    }
                    None => whole += HOLE,
                }
            }
            Piece::Hole(_) if whole.ends_with(HOLE) => {}
            Piece::Hole(_) => whole += HOLE,
        }
    }
    let location = parts.iter().max_by_key(|part| part.range.len())?.location.clone();
    if project.file(&location.file).is_some_and(|file| file.text == whole) {
        return Some(Origin::File(location.file.to_string()));
    }
    Some(Origin::Embedded(Arc::new(EmbeddedSource { parts, ..EmbeddedSource::new(location, whole) })))
}

fn is_blank(piece: &Piece) -> bool {
    matches!(piece, Piece::Known { text, .. } if text.trim().is_empty())
}
