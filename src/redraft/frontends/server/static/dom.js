export const byId = (id) => document.getElementById(id);

/** Strings among the children become text nodes, never markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function notice(id, message = "") {
  Object.assign(byId(id), { textContent: message, hidden: !message });
}

export const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** Ctrl+Enter submits the form too. */
export function onSubmit(id, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
  byId(id).onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId(id).requestSubmit();
  };
}
