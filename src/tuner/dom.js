// Small helpers for elements and numbers, and the page's one message.
export const $ = id => document.getElementById(id);
export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
export const rounded = (x, digits = 4) => Number(x.toPrecision(digits));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (name, text, onclick) => element("button", {name, onclick}, text);

/** Makes the buttons in `holder` a choice of one, and returns a function that shows a value as chosen. */
export function choice(holder, choose) {
  const show = value => {
    for (const option of holder.children) option.setAttribute("aria-pressed", option.value === value);
  };
  for (const option of holder.children) {
    option.onclick = () => {
      show(option.value);
      choose(option.value);
    };
  }
  return show;
}

/** A box of text with buttons. `tone` is "good", "question" or "problem". */
export function notice(tone, text, ...actions) {
  return element("div", {className: "notice " + tone}, element("p", {}, text), ...actions);
}

export const closeMessage = () => $("message").replaceChildren();

/** Closes a message that offers nothing. */
export const closeNews = () => $("message").querySelector("button:not(.close)") || closeMessage();

/** Replaces the message. */
export function say(tone, text, ...actions) {
  const close = element("button", {className: "close", ariaLabel: "Close the message", onclick: closeMessage});
  $("message").replaceChildren(notice(tone, text, ...actions, close));
}
