// Requests to Florada's routes. A failure becomes an Error with the server's one line.

/** A route's address. A list gives a repeated parameter. */
export function route(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, value]),
  );
  return `api/${path}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("Airflow does not answer: check it with florada status.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("Your login has expired: log in to Airflow again.");
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `The server answered ${response.status}.`);
}

export const get = async (path, query) => (await request(route(path, query))).json();
export const remove = (path, query) => request(route(path, query), { method: "DELETE" });

export function put(path, query, body) {
  const headers = { "Content-Type": "application/json" };
  return request(route(path, query), { method: "PUT", headers, body: JSON.stringify(body) });
}

/** A frame's photo, decoded. The browser keeps it for as long as the frame's `version` holds. */
export async function photo(frame, marked) {
  const src = route(`frames/${frame.frame_id}/photo`, { marked, version: frame.version });
  const image = Object.assign(new Image(), { src });
  // An image does not say why it failed, and a request does.
  await image.decode().catch(() => request(src));
  return image;
}
