/* global shape, sideClass */
/* exported drawChart, followPointer */

/**
 * Draws who leads: player 1 above the line, and player -1 below.
 * Gives the function that moves its cursor.
 * @param {Element} svg 1000 wide and 200 high
 * @param {Replay} replay
 * @returns {(plies: number) => void}
 */
function drawChart(svg, replay) {
  const { leads } = replay;
  const most = leads.reduce((most, lead) => Math.max(most, Math.abs(lead)), 1);
  const across = (/** @type {number} */ plies) => (1000 * plies) / Math.max(1, replay.plies.length);
  svg.replaceChildren();
  shape(svg, "path", { d: "M0 100H1000", class: "level" });
  // By its square root, so that the last sweep of the board does not flatten all that came before.
  const height = (/** @type {number} */ lead) => 100 - Math.sign(lead) * 96 * Math.sqrt(Math.abs(lead) / most);
  const outline = leads.map((lead, plies) => `${across(plies)} ${height(lead)}`).join("L");
  for (const [sign, y] of leads.length > 0 ? [[1, 0], [-1, 100]] : []) {
    const half = shape(svg, "svg", { y, width: 1000, height: 100, viewBox: `0 ${y} 1000 100` });
    shape(half, "path", { d: `M0 100L${outline}V100Z`, class: `area ${sideClass(sign)}` });
  }
  const cursor = shape(svg, "path", { class: "cursor" });
  return (plies) => cursor.setAttribute("d", `M${across(plies)} 0v200`);
}

/**
 * Tells how far across the chart the user points, from 0 to 1. A finger must tap or slide sideways, or it scrolls.
 * @param {HTMLElement} chart
 * @param {(across: number) => void} point
 */
function followPointer(chart, point) {
  const SLIDE_PX = 12;
  /** Where a finger came down, until it slides. @type {PointerEvent | null} */
  let touch = null;
  const follow = (/** @type {MouseEvent} */ event) => {
    const { left, width } = chart.getBoundingClientRect();
    point((event.clientX - left) / width);
  };
  chart.addEventListener("pointerdown", (event) => {
    touch = event.pointerType === "mouse" ? null : event;
    if (!touch && event.buttons === 1) follow(event);
  });
  chart.addEventListener("pointermove", (event) => {
    if (touch && Math.abs(event.x - touch.x) > Math.max(SLIDE_PX, Math.abs(event.y - touch.y))) touch = null;
    if (!touch && event.buttons === 1) follow(event);
  });
  chart.addEventListener("click", (event) => touch && follow(event));
}
