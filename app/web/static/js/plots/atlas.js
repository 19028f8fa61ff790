// Movies as points on a plane, with as many titles as fit.

import { go } from "../address.js";
import { facts, movieLink, moviePath } from "../movies/names.js";
import { poster } from "../movies/poster.js";
import { fill, h, svg } from "../ui/dom.js";
import { scale } from "./scale.js";

const STAR = "m0-8 2.4 5.1 5.6.7-4.1 3.8 1 5.5L0 4.4-4.9 7.1l1-5.5L-8-2.2l5.6-.7z";
const REACH = 24; // how near, in pixels, a pointer must come to a point
const LABEL = { letters: 26, letterWidth: 6.2, height: 26, areaEach: 16_000 };
const GOLDEN_ANGLE = 137.5;

export const hueOf = (group) => (20 + group * GOLDEN_ANGLE) % 360;

/** Each point is { movie, x, y, group, isLiked }, the best known first. */
export function atlas(points) {
  const picture = svg("svg", {
    role: "img",
    "aria-label": "Movies as points. The list of groups describes them.",
    onpointermove: (event) => event.pointerType === "mouse" && point(event),
    // A finger cannot hover, so its tap only points, and the caption holds the link.
    onpointerup(event) {
      const found = point(event);
      if (found && event.pointerType === "mouse" && event.button === 0) go(moviePath(found.movie));
    },
  });
  const ring = svg("circle.ring", { r: 0 });
  const caption = h("div.caption");
  const element = h("div.atlas.panel", picture, caption);
  let group;
  let placed = [];
  let pointed;

  function draw() {
    const { clientWidth: width, clientHeight: height } = element;
    const members = points.filter((one) => one.group === group);
    const shown = members.length ? members : points;
    const along = (axis, range) =>
      scale(
        shown.map((one) => one[axis]),
        range,
      ).place;
    const [placeX, placeY] = [along("x", [0, width]), along("y", [height, 10])];
    placed = shown.map((one) => ({ ...one, x: placeX(one.x), y: placeY(one.y) }));
    const likesLast = placed.toSorted((a, b) => a.isLiked - b.isLiked);
    fill(picture, likesLast.map(mark), labels(placed, width, height), ring);
    show(undefined);
  }

  function point({ clientX, clientY }) {
    const { left, top } = picture.getBoundingClientRect();
    const distance = ({ x, y }) => Math.hypot(x + left - clientX, y + top - clientY);
    const nearest = placed.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const found = distance(nearest) < REACH ? nearest : undefined;
    if (found !== pointed) show(found);
    return found;
  }

  function show(found) {
    pointed = found;
    picture.classList.toggle("pointing", Boolean(found));
    ring.setAttribute("r", found ? 10 : 0);
    if (!found) return fill(caption);
    ring.setAttribute("transform", `translate(${found.x} ${found.y})`);
    caption.classList.toggle("above", found.y > element.clientHeight / 2);
    const { movie } = found;
    fill(caption, poster(movie), h("div", movieLink(movie), h("p.hint", facts(movie))));
  }

  function zoomTo(id) {
    group = id;
    if (!element.isConnected) return;
    draw();
    element.scrollIntoView({ block: "nearest" });
  }

  new ResizeObserver(draw).observe(element);
  return { element, zoomTo };
}

function mark({ x, y, group, isLiked }) {
  if (isLiked) return svg("path.like", { d: STAR, transform: `translate(${x} ${y})` });
  return svg("circle.dot", { cx: x, cy: y, r: 3.5, "--hue": hueOf(group) });
}

/** Likes first, then the best known, each only where it overlaps no other title. */
function labels(points, width, height) {
  const taken = [];
  for (const { movie, x, y } of points.toSorted((a, b) => b.isLiked - a.isLiked)) {
    if (taken.length * LABEL.areaEach > width * height) break;
    const title =
      movie.title.length > LABEL.letters
        ? `${movie.title.slice(0, LABEL.letters - 1).trim()}…`
        : movie.title;
    const half = (title.length * LABEL.letterWidth) / 2 + 8;
    const overlaps = (other) =>
      Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < LABEL.height;
    if (x > half && x < width - half && !taken.some(overlaps)) taken.push({ title, x, y, half });
  }
  return taken.map(({ title, x, y }) => svg("text", { x, y: y - 10 }, title));
}
