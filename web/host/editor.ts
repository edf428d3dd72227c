// A CodeMirror editor. All offsets here count UTF-16 units.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { Annotation, Compartment, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { grammar } from "./grammar";

interface Mark {
  from: number;
  to: number;
  class: string;
  title?: string;
}

interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** Above this length, handing the text over takes long enough to wait for a pause in typing. */
const LONG_TEXT = 200_000;
const PAUSE_MS = 400;
const fromPage = Annotation.define<true>();

class Layer {
  readonly effect = StateEffect.define<DecorationSet>();
  readonly field: Extension = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (marks, change) => change.effects.find((effect) => effect.is(this.effect))?.value ?? marks.map(change.changes),
    provide: (field) => EditorView.decorations.from(field),
  });
}

export class Editor {
  private readonly view: EditorView;
  private readonly language = new Compartment();
  private readonly layers = { problems: new Layer(), related: new Layer() };
  private languageName = "";
  private timer?: number;
  private isReplaced = false;

  constructor(
    parent: HTMLElement,
    label: string,
    private readonly onChange: (text: string, isReplaced: boolean) => void,
    onPoint: (offset: number | undefined) => void,
  ) {
    const point = (event: MouseEvent, view: EditorView): void => {
      const isOnText = event.target instanceof Element && event.target.closest(".cm-line") !== null;
      onPoint(isOnText ? (view.posAtCoords(event) ?? undefined) : undefined);
    };
    const extensions = [
      lineNumbers(),
      history(),
      bracketMatching(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      placeholder("Paste CUDA, HIP, OpenCL, LLVM IR, PTX or Rust, or drop a file."),
      syntaxHighlighting(classHighlighter),
      this.language.of([]),
      Object.values(this.layers).map((layer) => layer.field),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.domEventHandlers({
        mousemove: point,
        mouseleave: () => onPoint(undefined),
        // A dropped file is opened by the page, not inserted.
        drop: (event) => Boolean(event.dataTransfer?.files.length),
      }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged && !update.transactions.some((change) => change.annotation(fromPage))) {
          let removed = 0;
          update.changes.iterChangedRanges((from, to) => (removed += to - from));
          this.changed(removed === update.startState.doc.length);
        } else if (update.transactions.some((change) => change.isUserEvent("select"))) {
          onPoint(update.state.selection.main.head);
        }
      }),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  private changed(isReplaced: boolean): void {
    this.isReplaced ||= isReplaced;
    const report = (): void => {
      this.onChange(this.view.state.doc.toString(), this.isReplaced);
      this.isReplaced = false;
    };
    clearTimeout(this.timer);
    if (this.view.state.doc.length > LONG_TEXT) this.timer = setTimeout(report, PAUSE_MS);
    else report();
  }

  /** Replaces the text, as a step that can be undone. */
  setText(text: string): void {
    const { doc } = this.view.state;
    clearTimeout(this.timer);
    if (doc.length === text.length && doc.toString() === text) return;
    const changes = { from: 0, to: doc.length, insert: text };
    this.view.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true, annotations: fromPage.of(true) });
  }

  setLanguage(name: string): void {
    if (name === this.languageName) return;
    this.languageName = name;
    this.view.dispatch({ effects: this.language.reconfigure(grammar(name)) });
  }

  mark(layer: "problems" | "related", marks: Mark[]): void {
    const { length } = this.view.state.doc;
    const decorate = (mark: Mark) => {
      const to = Math.min(Math.max(mark.to, mark.from + 1), length);
      const attributes = mark.title ? { title: mark.title } : undefined;
      return Decoration.mark({ class: mark.class, attributes }).range(Math.min(mark.from, to - 1), to);
    };
    const set = Decoration.set(length === 0 ? [] : marks.map(decorate), true);
    this.view.dispatch({ effects: this.layers[layer].effect.of(set) });
  }

  reveal(offset: number): void {
    const anchor = Math.min(offset, this.view.state.doc.length);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }

  edit(changes: Edit[]): void {
    if (changes.every((change) => change.to <= this.view.state.doc.length)) this.view.dispatch({ changes });
  }

  destroy(): void {
    clearTimeout(this.timer);
    this.view.destroy();
  }
}
