// A CodeMirror editor that shows one of several files, each with its own undo history.
//
// It reports every change at once, as edits, so the page's document is never behind the screen.
// All offsets here count UTF-16 units. It is a bundle of its own, which `host.ts` loads.

import { defaultKeymap, history, historyKeymap, invertedEffects, undo } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, StateEffect, StateField, type Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { grammar } from "./grammar";

interface Mark {
  from: number;
  to: number;
  class: string;
  title: string;
}

interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** `replace` is a paste over the whole text, and `restore` takes one back. */
type Change = "edit" | "replace" | "restore";

interface Listener {
  change(edits: Edit[], kind: Change, cursor: number): void;
  /** The mouse or the cursor is there. */
  point(offset: number | undefined): void;
  /** The user has put the cursor there. */
  move(offset: number): void;
}

/** Marks a step of the history that replaced the whole text, so that undo and redo of it are known as such. */
const wholeText = StateEffect.define<"replace" | "restore">();

function replacesAll(step: Transaction): boolean {
  let removed = 0;
  step.changes.iterChangedRanges((from, to) => (removed += to - from));
  // Deleting the last character is not a replacement.
  return removed > 1 && removed === step.startState.doc.length && !step.isUserEvent("undo") && !step.isUserEvent("redo");
}

const marksOf = (step: Transaction) => step.effects.flatMap((effect) => (effect.is(wholeText) ? [effect.value] : []));

const wholeTextSteps: Extension = [
  EditorState.transactionExtender.of((step) => (replacesAll(step) ? { effects: wholeText.of("replace") } : null)),
  invertedEffects.of((step) => marksOf(step).map((mark) => wholeText.of(mark === "replace" ? "restore" : "replace"))),
];

const PLACEHOLDER = "Paste a kernel, or the host code that launches it, or drop files.";

/** Marks that are replaced together, and that move with the text until then. */
class Layer {
  readonly effect = StateEffect.define<DecorationSet>();
  readonly field: StateField<DecorationSet> = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (marks, transaction) => {
      const replacement = transaction.effects.find((effect) => effect.is(this.effect));
      return replacement ? replacement.value : marks.map(transaction.changes);
    },
    provide: (field) => EditorView.decorations.from(field),
  });
}

class Editor {
  /** The one that the page last made an edit in. */
  private static edited?: Editor;

  /** A double click on Apply ends with the focus on some button, and the undo key must work from there too. */
  static installUndoKey(): void {
    document.addEventListener("keydown", (event) => {
      const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
      const isInField = event.target instanceof Element && event.target.closest("input, textarea, .cm-editor") !== null;
      const view = Editor.edited?.view;
      if (!isUndo || isInField || !view?.dom.isConnected) return;
      event.preventDefault();
      view.focus();
      undo(view);
    });
  }

  private readonly view: EditorView;
  private readonly extensions: Extension;
  private readonly language = new Compartment();
  private readonly layers = { problems: new Layer(), related: new Layer() };
  /** The files that were shown before, so that going back to one keeps its history and cursor. */
  private readonly earlierFiles = new Map<string, EditorState>();
  private document = -1;
  private file = "";
  private languageName = "";
  private readonly listener: Listener;

  constructor(parent: HTMLElement, label: string, change: Listener["change"], point: Listener["point"], move: Listener["move"]) {
    this.listener = { change, point, move };
    this.extensions = [
      lineNumbers(),
      history(),
      wholeTextSteps,
      bracketMatching(),
      search({ top: true }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      placeholder(PLACEHOLDER),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      this.language.of([]),
      Object.values(this.layers).map((layer) => layer.field),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.domEventHandlers({
        mousemove: (event) => this.pointAt(event),
        mouseleave: () => point(undefined),
        // A dropped file is opened by the page, not inserted.
        drop: (event) => Boolean(event.dataTransfer?.files.length),
      }),
      EditorView.updateListener.of((update) => this.report(update)),
    ];
    this.view = new EditorView({ parent, extensions: this.extensions });
  }

  private pointAt(event: MouseEvent): void {
    const isOnText = event.target instanceof Element && event.target.closest(".cm-line") !== null;
    const offset = isOnText ? this.view.posAtCoords(event) : null;
    this.listener.point(offset ?? undefined);
  }

  private report(update: ViewUpdate): void {
    const cursor = update.state.selection.main.head;
    if (!update.docChanged) {
      if (!update.transactions.some((transaction) => transaction.isUserEvent("select"))) return;
      this.listener.point(cursor);
      // Selecting all, as before a paste, points at nothing.
      if (update.state.selection.main.empty) this.listener.move(cursor);
      return;
    }
    const edits: Edit[] = [];
    update.changes.iterChanges((from, to, _newFrom, _newTo, inserted) => edits.push({ from, to, insert: inserted.toString() }));
    this.listener.change(edits, update.transactions.flatMap(marksOf)[0] ?? "edit", cursor);
  }

  /** Shows a file. Undo never reaches from one file or document into another. */
  show(document: number, file: string, text: string): void {
    this.earlierFiles.set(this.file, this.view.state);
    if (document !== this.document) this.earlierFiles.clear();
    this.document = document;
    this.file = file;

    const earlier = this.earlierFiles.get(file);
    const isUnchanged = earlier?.doc.length === text.length && earlier.doc.toString() === text;
    if (isUnchanged && earlier === this.view.state) return;
    this.view.setState(isUnchanged ? earlier : EditorState.create({ doc: text, extensions: this.extensions }));
    const cursor = EditorView.scrollIntoView(this.view.state.selection.main.head, { y: "center" });
    this.view.dispatch({ effects: [this.language.reconfigure(grammar(this.languageName)), cursor] });
  }

  setLanguage(name: string): void {
    if (name === this.languageName) return;
    this.languageName = name;
    this.view.dispatch({ effects: this.language.reconfigure(grammar(name)) });
  }

  mark(layer: "problems" | "related", marks: Mark[]): void {
    const { length } = this.view.state.doc;
    if (marks.length === 0 && this.view.state.field(this.layers[layer].field).size === 0) return;
    const decorate = (mark: Mark) => {
      const to = Math.min(Math.max(mark.to, mark.from + 1), length);
      const attributes = mark.title ? { title: mark.title } : undefined;
      return Decoration.mark({ class: mark.class, attributes }).range(Math.min(mark.from, to - 1), to);
    };
    const decorations = Decoration.set(length === 0 ? [] : marks.map(decorate), true);
    this.view.dispatch({ effects: this.layers[layer].effect.of(decorations) });
    if (layer === "related") this.bringIntoSight(marks);
  }

  /** Leaves the cursor where it is. What the editor itself points at is in sight already. */
  private bringIntoSight(marks: Mark[]): void {
    const frame = this.view.scrollDOM.getBoundingClientRect();
    const isInSight = ({ from }: Mark) => {
      const box = this.view.coordsAtPos(Math.min(from, this.view.state.doc.length));
      return box !== null && box.top >= frame.top && box.bottom <= frame.bottom;
    };
    const [first] = marks;
    if (!first || frame.height === 0 || marks.some(isInSight)) return;
    this.view.dispatch({ effects: EditorView.scrollIntoView(Math.min(first.from, this.view.state.doc.length), { y: "center" }) });
  }

  reveal(offset: number, takesFocus: boolean): void {
    const anchor = Math.min(offset, this.view.state.doc.length);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    if (takesFocus) this.view.focus();
  }

  /** Makes one step that can be undone, and takes the focus so that the undo key reaches it. */
  edit(changes: Edit[]): void {
    Editor.edited = this;
    this.view.dispatch({ changes });
    this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }
}

Editor.installUndoKey();
Object.assign((globalThis as unknown as { argscopeHost: object }).argscopeHost, { Editor });
