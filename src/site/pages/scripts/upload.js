/* global NO_ANSWER, ROOT, apiHeaders, droppedFiles, element, pack, pause, tell, withoutClutter */
/* exported startUpload */

// The form that takes a new version.

/**
 * Unlike `fetch`, this tells how far it has come.
 * @param {string} name
 * @param {Blob} content
 * @param {HTMLProgressElement} progress
 * @returns {Promise<{error?: string, version?: number}>}
 */
function send(name, content, progress) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  request.open("PUT", `${ROOT}api/upload/${encodeURIComponent(name)}`);
  for (const [header, value] of Object.entries(apiHeaders())) request.setRequestHeader(header, value);
  request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / Math.max(total, 1));
  request.send(content);
  return new Promise((give) => (request.onloadend = () => give(request.response ?? { error: NO_ANSWER })));
}

/**
 * @param {HTMLElement} form
 * @param {(version: number | null) => void} follow is told the version whose fate belongs under the button
 */
function startUpload(form, follow) {
  const packing = /** @type {Packing} */ (JSON.parse(form.dataset.packing ?? ""));
  const [answer, invitation] = [element("#answer"), element("#chosen").textContent];
  const progress = /** @type {HTMLProgressElement} */ (form.querySelector("progress"));
  const button = /** @type {HTMLButtonElement} */ (form.querySelector("button"));
  /** @type {Chosen[]} */
  let chosen = [];

  const choose = (/** @type {Chosen[]} */ all) => {
    chosen = withoutClutter(all, packing);
    if (chosen.length && !answer.querySelector(".fate")) tell(answer, "");
    const names = chosen.slice(0, 3).map(({ path }) => path).join(", ");
    const more = chosen.length > 3 ? ` and ${chosen.length - 3} more` : "";
    element("#chosen").textContent = chosen.length ? `Ready to upload: ${names}${more}` : invitation;
  };
  for (const input of form.querySelectorAll("input")) {
    input.addEventListener("change", () => {
      choose([...(input.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
      // Or else choosing the same file again would go unnoticed.
      input.value = "";
    });
  }
  // A file that misses the form would take the page's place.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("dragging");
  });
  addEventListener("dragleave", () => form.classList.remove("dragging"));
  addEventListener("drop", async (event) => {
    form.classList.remove("dragging");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    choose(await droppedFiles(event.dataTransfer, packing).catch(() => []));
  });

  const upload = async () => {
    if (!element("#token").value) return { error: "first enter your token above" };
    if (chosen.length === 0) return { error: "first choose a file or a folder" };
    const packed = await pack(chosen, packing);
    return "error" in packed ? packed : send(packed.name, packed.content, progress);
  };
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    // The second click of a double click may come after a small upload is over.
    if (button.ariaDisabled) return;
    follow(null);
    tell(answer, "uploading", "quiet");
    [button.ariaDisabled, progress.hidden, progress.value] = ["true", false, 0];
    const [outcome] = await Promise.all([upload(), pause(600)]);
    [button.ariaDisabled, progress.hidden] = [null, true];
    tell(answer, outcome.error);
    answer.scrollIntoView({ block: "nearest" });
    if (!("version" in outcome) || !outcome.version) return;
    choose([]);
    follow(outcome.version);
  });
  element("#curl").textContent = `curl -H "Authorization: Bearer $TOKEN" -T mybot.zip ${ROOT}api/upload/`;
}
