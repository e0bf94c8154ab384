// Building elements. Text only ever becomes a text node, never markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) {
    made.className = className;
  }
  made.append(...children);
  return made;
}

/**
 * A user's text, in its own direction of writing.
 * @param {string} className
 * @param {...Child} children
 */
export function usersText(className, ...children) {
  const made = element("span", className, ...children);
  made.dir = "auto";
  return made;
}

/**
 * @param {string} className
 * @param {() => void} onClick
 * @param {...Child} children
 */
export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

/** @param {string} id */
export function byId(id) {
  return byIdAs(id, HTMLElement);
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byIdAs(id, kind) {
  const existing = document.getElementById(id);
  if (!(existing instanceof kind)) {
    throw new Error(`The page has no ${kind.name} #${id}.`);
  }
  return existing;
}

/**
 * @param {string} id
 * @param {() => void} action
 */
export function onClick(id, action) {
  byId(id).addEventListener("click", action);
}

/**
 * @param {HTMLElement} toggle
 * @param {boolean} isPressed
 */
export function setPressed(toggle, isPressed) {
  toggle.setAttribute("aria-pressed", String(isPressed));
}

/**
 * Replace an element's children. The focus goes to the new child that has the same `data-key`.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function refill(parent, children) {
  const focused = parent.querySelector(":focus")?.closest("[data-key]");
  parent.replaceChildren(...children);
  const successor = parent.querySelector(`[data-key="${focused?.getAttribute("data-key")}"]`);
  if (successor instanceof HTMLElement) {
    successor.focus({ preventScroll: true });
  }
}
