// The pictures on drawn posters. Each fills a square of side 100, given colours and random(low, high).

import { svg } from "../ui/dom.js";

const disc = (cx, cy, r, fill) => svg("circle", { cx, cy, r, fill });
const box = (x, y, width, height, fill, rx) => svg("rect", { x, y, width, height, fill, rx });
const shape = (d, fill) => svg("path", { d, fill });
const turned = (degrees, x, y, ...shapes) =>
  svg("g", { transform: `rotate(${degrees} ${x} ${y})` }, shapes);
const times = (length, draw) => Array.from({ length }, (_, n) => draw(n));
const beam = (x, y, width, fill) => shape(`M${x} ${y}l${-width / 2} -160h${width}z`, fill);

export function planet({ main, accent, random }) {
  const [x, y, r] = [random(38, 62), random(42, 58), random(20, 30)];
  const ring = (sweep) => {
    const d = `M${x - 1.7 * r} ${y}a${1.7 * r} ${0.4 * r} 0 0 ${sweep} ${3.4 * r} 0`;
    return svg("path", { d, fill: "none", stroke: accent, "stroke-width": 2.5 });
  };
  return [
    times(16, () => disc(random(0, 100), random(0, 100), random(0.3, 1), accent)),
    turned(random(-35, 35), x, y, ring(1), disc(x, y, r, main), ring(0)),
  ];
}

export function sunset({ sky, main, accent, random }) {
  const [x, r] = [random(35, 65), random(28, 38)];
  return [
    disc(x, 60, r + 12, main),
    disc(x, 60, r, accent),
    times(5, (n) => box(0, 60 + 9 * n, 100, 1.5 + n, sky)),
  ];
}

export function peaks({ main, accent, ground, random }) {
  const peak = (x, top, fill) => shape(`M${x} ${top}L${x + 60} 110H${x - 60}z`, fill);
  return [
    disc(random(22, 78), random(24, 36), random(11, 18), accent),
    peak(random(5, 35), random(34, 50), main),
    peak(random(65, 95), random(40, 56), main),
    peak(random(25, 75), random(60, 74), ground),
  ];
}

export function rays({ main, accent, random }) {
  const [x, y] = [random(30, 70), random(40, 75)];
  return [
    times(12, (n) => turned(30 * n, x, y, beam(x, y, 42, main))),
    disc(x, y, random(12, 20), accent),
  ];
}

export function vertigo({ sky, main, accent, random }) {
  const [dx, dy] = [random(-3, 3), random(-3, 3)];
  const colour = (n) => (n === 6 ? accent : n % 2 ? sky : main);
  return times(7, (n) => disc(50 + dx * n, 52 + dy * n, 56 - 8 * n, colour(n)));
}

export function city({ main, accent, ground, random }) {
  const towers = (number, top, fill) =>
    times(number, (n) => box((100 / number) * n, random(top, top + 32), 101 / number, 90, fill));
  return [
    disc(random(25, 75), random(26, 38), random(15, 22), accent),
    towers(7, 36, main),
    towers(9, 62, ground),
  ];
}

export function slashes({ main, accent, ground, random }) {
  const colours = [main, accent, main, ground, main];
  const bar = (fill, n) => box(random(-10, 35), 12 + 17 * n, 150, random(7, 14), fill);
  return turned(random(-50, -20) + (random(0, 1) < 0.5 ? 0 : 250), 50, 52, colours.map(bar));
}

export function pair({ main, accent, random }) {
  const r = random(23, 29);
  const second = disc(65, 52, r, accent);
  second.setAttribute("opacity", 0.8);
  return turned(random(-50, 50), 50, 52, disc(35, 52, r, main), second);
}

export function tiles({ main, accent, ground, random }) {
  const side = 100 / 3;
  return times(9, (n) => {
    const [x, y] = [side * (n % 3), side * Math.floor(n / 3)];
    const [middleX, middleY] = [x + side / 2, y + side / 2];
    const fill = [main, accent, main, accent, ground][Math.floor(random(0, 5))];
    if (random(0, 1) < 0.3) return disc(middleX, middleY, side / 2.4, fill);
    const quarter = shape(`M${x} ${y}h${side}a${side} ${side} 0 0 1 ${-side} ${side}z`, fill);
    return turned(90 * Math.floor(random(0, 4)), middleX, middleY, quarter);
  });
}

export function waves({ sky, main, accent, random }) {
  const wave = (fill, n) =>
    shape(`M${random(-50, 0)} ${54 + 11 * n}q12.5 -10 25 0${"t25 0".repeat(5)}V120H-50z`, fill);
  return [
    disc(random(25, 75), random(32, 44), random(16, 24), accent),
    [main, sky, main, sky, main].map(wave),
  ];
}

export function door({ main, accent, ground, random }) {
  const x = random(26, 52);
  return [
    shape(`M${x} 68h24l${random(15, 50)} 40H${x - random(15, 50)}z`, main),
    box(x, 18, 24, 50, accent),
    disc(x + 12, 43, 3.2, ground),
    shape(`M${x + 7} 48h10l-2.5 20 3 24h-11l3-24z`, ground),
  ];
}

export function eye({ main, accent, ground, random }) {
  const x = random(42, 58);
  return [
    times(7, (n) => turned(18 * n - 54, 50, 70, box(49, 16, 2, 12, main))),
    shape("M6 60q44-50 88 0-44 50-88 0z", accent),
    disc(x, 60, 18, main),
    disc(x, 60, random(6, 11), ground),
  ];
}

export function drips({ main, accent, random }) {
  return [
    disc(random(30, 70), 72, random(16, 22), accent),
    box(0, 0, 100, 14, main),
    times(9, (n) => box(11.2 * n + 1, 0, 8.4, random(22, 78), main, 4.2)),
  ];
}

export function keys({ main, accent, random }) {
  return times(7, (n) => {
    const height = random(22, 78);
    return box(9 + 12 * n, 52 - height / 2, 9, height, n % 2 ? accent : main, 4.5);
  });
}

export function spotlights({ main, accent, random }) {
  return [
    turned(random(15, 35), 15, 108, beam(15, 108, 55, main)),
    turned(random(-8, 8), 50, 108, beam(50, 108, 22, main)),
    turned(random(-35, -15), 85, 108, beam(85, 108, 45, accent)),
  ];
}

export function stairs({ main, accent, ground, random }) {
  const flight = (drop, fill) => shape(`M-4 ${100 + drop}${"v-13h18".repeat(6)}V130H-4z`, fill);
  return [
    disc(random(20, 40), random(24, 36), random(11, 17), accent),
    flight(0, main),
    flight(random(20, 30), ground),
  ];
}

export function road({ main, accent, ground, random }) {
  const x = random(35, 65);
  return [
    disc(x, 54, random(20, 32), accent),
    box(0, 56, 100, 60, main),
    shape(`M${x - 2} 56h4L95 110H5z`, ground),
    shape(`M${x} 58 52 96h-4z`, accent),
  ];
}

export function orbits({ main, accent, random }) {
  const [x, y] = [random(40, 60), random(45, 58)];
  const orbit = (r) => [
    svg("circle", { cx: x, cy: y, r, fill: "none", stroke: main, "stroke-width": 1.2 }),
    turned(random(0, 360), x, y, disc(x + r, y, random(3, 7), main)),
  ];
  return [disc(x, y, 12, accent), [23, 35, 47, 60].map(orbit)];
}
