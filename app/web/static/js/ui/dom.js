// Builds elements. Strings only ever become text nodes or attribute values, never markup.

/** h("a.button.primary", { href, onclick }, "text", child). The attributes are optional. */
export const h = builder("http://www.w3.org/1999/xhtml");
export const svg = builder("http://www.w3.org/2000/svg");

/** Replaces an element's children. Lists are flattened, and false or missing ones left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

let lastId = 0;
export const uniqueId = () => `id-${++lastId}`;

function builder(namespace) {
  return (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElementNS(namespace, tag);
    element.classList.add(...classes);
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    for (const [name, value] of Object.entries(attributes)) set(element, name, value);
    return fill(element, children);
  };
}

function set(element, name, value) {
  if (value == null) return;
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name.startsWith("--")) element.style.setProperty(name, value);
  else if (typeof value !== "boolean" || name.startsWith("aria-"))
    element.setAttribute(name, value);
  else element.toggleAttribute(name, value);
}
