/* global ask, element, fillOpponents, tell */

// Begins a game by hand. The page shows it as soon as its id is at the end of the address.

if (element("#lobby")) {
  const form = /** @type {HTMLFormElement} */ (document.querySelector("#lobby"));
  void fillOpponents(element(".opponents", form));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const fields = new FormData(form);
    form.ariaBusy = "true";
    const { id, error } = await ask("play", "POST", { against: fields.get("against") ?? "", seat: Number(fields.get("seat")) });
    form.ariaBusy = null;
    tell(element("[role=status]", form), error);
    if (id) location.hash = id;
  });
}
