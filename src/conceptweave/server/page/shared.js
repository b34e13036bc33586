export const byId = (id) => document.getElementById(id);

// Children that are strings become text, so nothing a user types is ever read as markup.
export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export async function post(address, options) {
  const response = await fetch(address, { method: "POST", ...options }).catch(() => {
    throw new Error("The server does not answer. Is conceptweave serve still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}
