// What a person has decided, step by step, so that any step can be undone, also after a reload.

/** @import { Memory } from "./memory.js" */

/** @template Subject A row, or the id of a pair. */
export class Decisions {
  /**
   * @param {Memory} memory
   * @param {() => void} onChange
   */
  constructor(memory, onChange) {
    this.memory = memory;
    this.onChange = onChange;
    /** @type {[subject: Subject, verdict: number[] | null][]} A null verdict takes an earlier one back. */
    this.steps = [];
    /** @type {Map<Subject, number[]>} The last verdict on each subject. */
    this.verdicts = new Map();
    this.load();
    memory.watch("decisions", () => {
      this.load();
      onChange();
    });
  }

  /**
   * @param {Subject} subject
   * @param {number[] | null} verdict
   */
  decide(subject, verdict) {
    this.steps.push([subject, verdict]);
    this.commit();
  }

  /** Returns the subject of the step that was undone. */
  undo() {
    const step = this.steps.pop();
    this.commit();
    return step?.[0];
  }

  load() {
    const kept = this.memory.recall("decisions");
    this.steps = Array.isArray(kept) ? kept : [];
    this.replay();
  }

  commit() {
    this.memory.keep("decisions", this.steps);
    this.replay();
    this.onChange();
  }

  replay() {
    this.verdicts.clear();
    for (const [subject, verdict] of this.steps) {
      if (verdict === null) {
        this.verdicts.delete(subject);
      } else {
        this.verdicts.set(subject, verdict);
      }
    }
  }
}
