// Shows the page that the address names.

import { currentAddress, reload } from "./address.js";
import { api, ApiError } from "./api.js";
import { findRoute } from "./routes.js";
import { resume, session, signOut } from "./session.js";
import { drawFrame } from "./shell/frame.js";
import { signInForm } from "./shell/sign-in.js";
import { fill } from "./ui/dom.js";
import { failure } from "./ui/notices.js";
import { clearToast, toast } from "./ui/toast.js";
import { currentViewer } from "./viewer/current.js";

const main = document.getElementById("view");
let visit = null;

async function show() {
  const isFirst = !visit;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  main.ariaBusy = "true";
  clearToast();

  const page = { signal };
  const content = await build(page).catch((error) => failure(error, reload, "h1"));
  if (signal.aborted) return;

  drawFrame(page);
  fill(main, content);
  main.ariaBusy = "false";
  document.title = `${main.querySelector("h1").textContent} · Matinee`;
  if (!isFirst) main.focus({ preventScroll: true });
  main.querySelector("[autofocus]")?.focus();
  scrollTo(0, history.state?.scrolled ?? 0);
}

/** Fills in the page as it goes, so that the frame shows what is known even after a failure. */
async function build(page) {
  if (!(await resume())) return signInForm();
  const { path, query } = currentAddress();
  const route = findRoute(path);
  if (!route) throw new ApiError(404, "There is no page at this address.");
  Object.assign(page, route, { query });
  const [{ view }, viewer, stats] = await Promise.all([
    import(`./${route.module}.js`),
    currentViewer(),
    api.get("stats"),
  ]);
  page.viewer = viewer;
  session.stats = stats;
  return view(page);
}

addEventListener("hashchange", show);
// The browser would restore the place before the content has come.
history.scrollRestoration = "manual";
addEventListener("scrollend", () => history.replaceState({ scrolled: scrollY }, ""));
addEventListener("keyrefused", async () => {
  signOut();
  if (main.querySelector(".sign-in")) return;
  await show();
  toast("The server no longer accepts your key.");
});
show();
