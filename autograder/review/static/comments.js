// Comments to use again. A comment keeps its key until the TA frees that key.

const KEYS = 9;

export class Comments {
  constructor(name) {
    this.name = `comments ${name}`;
    const stored = JSON.parse(localStorage.getItem(this.name)) ?? {};
    this.keyed = stored.keyed ?? Array(KEYS).fill("");
    this.seen = stored.seen ?? [];
  }

  // A comment that is new to this browser gets the first free key.
  learn(texts) {
    for (const text of texts) {
      if (!text || this.seen.includes(text) || !this.keyed.includes("")) continue;
      this.keyed[this.keyed.indexOf("")] = text;
      this.seen.push(text);
      this.store();
    }
  }

  free(text) {
    this.keyed[this.keyed.indexOf(text)] = "";
    this.store();
  }

  store() {
    localStorage.setItem(this.name, JSON.stringify({ keyed: this.keyed, seen: this.seen }));
  }
}
