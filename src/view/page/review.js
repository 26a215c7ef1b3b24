/* global element, shape, sideClass, textElement */
/* exported ReviewCard */

// The analysis of a game: its summary, the chart of the chances, and the way to each mistake.

/**
 * A chance is that of seat 0 before the move: by the analysis, and by the bot that made the move.
 * @typedef {{seat: number, text: string, chance: number | null, own_chance: number | null, is_solved: boolean,
 *   mistake: "proven" | "likely" | null, better: number[]}} Remark
 * @typedef {{summary: string[], judge: string | null, plies: Remark[]}} Review
 */

class ReviewCard {
  /**
   * @param {Review} review
   * @param {string[]} names
   */
  constructor(review, names) {
    this.review = review;
    element("#review-summary").replaceChildren(...review.summary.map((line) => textElement("p", line)));
    const svg = element("#scores");
    svg.replaceChildren();
    shape(svg, "path", { d: "M0 100H1000", class: "level" });
    review.plies.forEach(({ mistake, text }, ply) => {
      if (mistake) shape(shape(svg, "path", { d: `M${this.across(ply + 1)} 0v200`, class: `mark ${mistake}` }), "title").append(text);
    });

    /** @type {[label: string, style: string, chanceIn: (remark: Remark) => number | null][]} */
    const curves = [
      [`${names[0]}'s own score`, `own ${sideClass(1)}`, (remark) => (remark.seat === 0 ? remark.own_chance : null)],
      [`${names[1]}'s own score`, `own ${sideClass(-1)}`, (remark) => (remark.seat === 1 ? remark.own_chance : null)],
      [`opinion of ${review.judge}`, "opinion", (remark) => (review.judge === null ? null : remark.chance)],
    ];
    const legend = [];
    for (const [label, style, chanceIn] of curves) {
      const points = review.plies.flatMap((remark, ply) => this.point(ply, chanceIn(remark)));
      if (points.length === 0) continue;
      shape(svg, "path", { d: `M${points.join("L")}`, class: `curve ${style}` });
      legend.push([label, style]);
    }
    const proofs = review.plies.flatMap(({ chance, is_solved }, ply) => this.point(ply, is_solved ? chance : null));
    if (proofs.length > 0) {
      shape(svg, "path", { d: proofs.map((point) => `M${point}h0.01`).join(""), class: "proofs" });
      legend.push(["proven value", "proofs"]);
    }
    for (const kind of ["proven", "likely"]) {
      if (review.plies.some(({ mistake }) => mistake === kind)) legend.push([`${kind} mistake`, `mark ${kind}`]);
    }
    element("#legend").replaceChildren(...legend.map(([label, className]) => Object.assign(textElement("li", label), { className })));
    element("#review .top").textContent = `${names[0]} wins`;
    element("#review .bottom").textContent = `${names[1]} wins`;
    element("#next-mistake").hidden = review.plies.every(({ mistake }) => !mistake);
    this.cursor = shape(svg, "path", { class: "cursor" });
  }

  /** @param {number} plies */
  across(plies) {
    return (1000 * plies) / Math.max(1, this.review.plies.length);
  }

  /**
   * A list of one point, or of none.
   * @param {number} plies
   * @param {number | null} chance
   */
  point(plies, chance) {
    return chance === null ? [] : [`${this.across(plies)} ${196 - 192 * chance}`];
  }

  /**
   * The number of plies that ends with the next mistake. After the last comes the first again.
   * @param {number} plies
   */
  nextMistake(plies) {
    const all = this.review.plies.flatMap(({ mistake }, ply) => (mistake ? [ply + 1] : []));
    return all.find((after) => after > plies) ?? all.at(0);
  }

  /**
   * Shows the remark on the last of so many plies, and gives the cells of a better move.
   * @param {number} plies
   */
  show(plies) {
    const remark = this.review.plies[plies - 1];
    Object.assign(element("#note"), { textContent: remark?.text ?? "", className: remark?.mistake ? "marked" : "" });
    this.cursor.setAttribute("d", `M${this.across(plies)} 0v200`);
    return remark?.better ?? [];
  }
}
