// Every page. A view's module exports `view(page)`, which resolves to the page's content.
// `shared` pages hold other people's data, which a user's token does not reach.

export const SECTIONS = [
  { name: "For you", path: "" },
  { name: "Browse", path: "browse" },
  { name: "Your movies", path: "library" },
  { name: "Movie night", path: "night", shared: true },
  { name: "Map", path: "map" },
  { name: "Operate", path: "health", shared: true },
];

const ROUTES = [
  { pattern: /^$/, section: "", module: "views/for-you" },
  { pattern: /^browse$/, section: "browse", module: "views/browse" },
  { pattern: /^movies\/([^/]+)$/, section: "browse", module: "views/movie" },
  { pattern: /^library$/, section: "library", module: "views/library" },
  { pattern: /^library\/import$/, section: "library", module: "views/personal-import" },
  { pattern: /^night$/, section: "night", module: "views/night" },
  { pattern: /^map$/, section: "map", module: "views/map" },
  { pattern: /^health$/, section: "health", module: "operate/health" },
  { pattern: /^import$/, section: "health", module: "operate/import" },
  { pattern: /^raters$/, section: "health", module: "operate/raters" },
  { pattern: /^models$/, section: "health", module: "operate/models" },
  { pattern: /^models\/([^/]+)\/([^/]+)$/, section: "health", module: "operate/model" },
];

/** The route for a path, with the path's variable parts; undefined if there is none. */
export function findRoute(path) {
  const route = ROUTES.find(({ pattern }) => pattern.test(path));
  return route && { ...route, parts: path.match(route.pattern).slice(1).map(decodeURIComponent) };
}
