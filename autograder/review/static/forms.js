// Keeps what a TA has typed, chosen, opened or focused when the page is replaced under them.

const FIELDS = {
  hidden: "input[type=hidden]",
  visible: "input[name]:not([type=hidden]), textarea[name], select[name]",
};

const fields = (form, kind) => [...form.querySelectorAll(FIELDS[kind])];
const isTickBox = (field) => ["checkbox", "radio"].includes(field.type);
// A field named "id" hides the form's own `id` property.
const idOf = (form) => form.getAttribute("id");

export function entries(form, kind) {
  const given = fields(form, kind).filter((field) => field.checked || !isTickBox(field));
  return Object.fromEntries(given.map((field) => [field.name, field.value]));
}

function isChanged(field) {
  if (isTickBox(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
}

function twinOf(field, page) {
  const form = field.form && page.getElementById(idOf(field.form));
  const same = (other) => other.name === field.name && (!isTickBox(field) || other.value === field.value);
  return form && fields(form, field.type === "hidden" ? "hidden" : "visible").find(same);
}

// Copies one form's changes into the fresh page, and returns the texts that have no place there.
function copyChanges(form, fresh, sent) {
  const wasSent = idOf(form) === sent?.id;
  if (wasSent && JSON.stringify(sent.typed) === JSON.stringify(entries(form, "visible"))) {
    if ("closes" in form.dataset) form.closest("details").open = false;
    return [];
  }
  const changed = fields(form, "visible").filter(isChanged);
  // A draft was typed against the versions in its hidden fields, so it must still be checked against those.
  const versions = changed.length && !wasSent ? fields(form, "hidden") : [];
  for (const field of [...changed, ...versions]) {
    const twin = twinOf(field, fresh);
    if (twin) Object.assign(twin, isTickBox(field) ? { checked: field.checked } : { value: field.value });
  }
  return changed.filter((field) => !twinOf(field, fresh)).map((field) => field.value);
}

// `sent` names the form that was just sent and, if the server took it, what it held.
export function carryOver(fresh, sent, swap) {
  const forms = [...document.querySelectorAll("[data-live] form[id]")];
  const orphans = forms.flatMap((form) => copyChanges(form, fresh, sent));
  for (const details of document.querySelectorAll("details[id]")) {
    fresh.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  const focused = document.activeElement;
  const { selectionStart, selectionEnd } = focused;
  swap();
  if (!focused.isConnected) {
    const twin = twinOf(focused, document);
    twin?.focus({ preventScroll: true });
    if (typeof selectionStart === "number") twin?.setSelectionRange(selectionStart, selectionEnd);
  }
  return orphans;
}
