// The answers to mark, and the marks on their way to the server.
//
// A mark counts on this page as soon as it is given. It waits in the outbox until the server answers for it,
// and one that the server refuses is kept until the TA decides. Both lists outlive a reload.

import { post, setBusy } from "./site.js";

const POLL_SECONDS = 3;
const TIMEOUT_SECONDS = 20;
const MAX_SAVES_A_REQUEST = 20;

// It goes by student, since the answer itself may have been replaced.
const concerns = (save, answer) => answer.students.some((student) => save.students.includes(student.number));

export class Queue {
  constructor(state, address, onChange) {
    this.state = state;
    this.address = address;
    this.onChange = onChange;
    this.open = ""; // the id of the answer on screen
    this.problem = "";
    const stored = JSON.parse(sessionStorage.getItem(address)) ?? {};
    this.outbox = stored.outbox ?? [];
    this.kept = stored.kept ?? [];
    setInterval(() => (this.outbox.length || !document.hidden) && this.sync(), 1000 * POLL_SECONDS);
  }

  // The answers as they will be once the outbox is saved.
  get answers() {
    const pending = new Map(this.outbox.flatMap((save) => save.students.map((number) => [number, save])));
    return this.state.answers.map((answer) => {
      const students = answer.students.map((student) => {
        const save = pending.get(student.number);
        return save?.answer === answer.id ? { ...student, mark: save.mark } : student;
      });
      return { ...answer, students };
    });
  }

  add(save) {
    this.outbox.push(save);
    this.forget(save.students);
    this.sync();
  }

  keep(save, reason) {
    this.forget(save.students);
    this.kept.push({ ...save, reason });
    this.store();
  }

  keptFor(answer) {
    return this.kept.find((save) => concerns(save, answer));
  }

  // Those kept for students who no longer have an answer to mark.
  get strays() {
    return this.kept.filter((save) => !this.state.answers.some((answer) => concerns(save, answer)));
  }

  forget(students) {
    this.kept = this.kept.filter((save) => !save.students.some((number) => students.includes(number)));
    this.store();
  }

  store() {
    sessionStorage.setItem(this.address, JSON.stringify({ outbox: this.outbox, kept: this.kept }));
    setBusy(this, this.outbox.length > 0);
  }

  // For a page that is closing, and can't wait for an answer.
  sendRest() {
    if (this.outbox.length) navigator.sendBeacon(this.address, JSON.stringify({ saves: this.outbox }));
  }

  async sync() {
    this.wanted = true;
    if (this.syncing) return;
    this.syncing = true;
    while (this.wanted) {
      this.problem = await this.exchange();
      this.wanted = !this.problem && (this.wanted || this.outbox.length > 0);
      this.onChange();
    }
    this.syncing = false;
  }

  // Returns what went wrong, if anything did.
  async exchange() {
    this.wanted = false;
    // One save for each answer at a time, so that sending a request again can't undo a later save.
    const isFirst = (save) => save === this.outbox.find((other) => other.answer === save.answer);
    const saves = this.outbox.filter(isFirst).slice(0, MAX_SAVES_A_REQUEST);
    const body = { saves, open: this.open, known: this.state.version };
    const signal = AbortSignal.timeout(1000 * TIMEOUT_SECONDS);
    const reply = await post(this.address, body, { signal }).catch(() => ({ message: "The server does not answer." }));
    // A request that is refused whole would be refused again, and hold up every mark behind it.
    const isRefused = [400, 413].includes(reply.status) && saves.length > 0;
    if (reply.status !== 200 && !isRefused) return reply.message;
    this.state = { ...this.state, ...reply.state };
    this.outbox = this.outbox.filter((save) => !saves.includes(save));
    const refusals = reply.refusals ?? saves.map(() => reply.message);
    saves.forEach((save, index) => refusals[index] && this.keep(save, refusals[index]));
    this.store();
    return "";
  }
}
