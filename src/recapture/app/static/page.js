// The browser's half of the page: it patches regions in, and sends what the controls ask for.
const menu = document.getElementById("menu");
const upload = document.getElementById("upload");
const send = (event) => Shiny.setInputValue("event", event, { priority: "event" });

// Make an element's children match another's in place, so that focus, typing and scrolling survive.
function patch(old, fresh) {
  const wanted = [...fresh.childNodes];
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
  wanted.forEach((node, at) => {
    const present = old.childNodes[at];
    if (!present) old.append(node);
    else if (present.nodeName !== node.nodeName) present.replaceWith(node);
    else if (node.nodeType === Node.ELEMENT_NODE) patchElement(present, node);
    else if (present.data !== node.data) present.data = node.data;
  });
}

function patchElement(old, fresh) {
  const { value, checked } = fresh;
  // What the user has opened stays open while in use, or until the server changes its mind.
  if (old.tagName === "DETAILS") {
    if (old.dataset.open === fresh.dataset.open) fresh.open = old.open;
    else if (old.open && old.contains(document.activeElement)) fresh.open = true;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  patch(old, fresh);
  if (old.type === "checkbox") old.checked = checked;
  else if (old.matches("select, input") && old !== typing && old.value !== value) old.value = value;
}

let typing = null;
document.addEventListener("input", ({ target }) => (typing = target.type === "text" ? target : null));
document.addEventListener("focusout", () => (typing = null));

class Region extends Shiny.OutputBinding {
  find(scope) {
    return $(scope).find(".region");
  }
  renderValue(region, html) {
    if (region.html === html) return;
    const fresh = Object.assign(document.createElement("template"), { innerHTML: (region.html = html) });
    const extra = () => region.querySelector(".extra img");
    const before = extra()?.alt;
    patch(region, fresh.content);
    if (extra() && extra().alt !== before && document.activeElement.dataset.action === "plot") {
      extra().onload = ({ target }) => ((target.onload = null), target.scrollIntoView({ block: "nearest" }));
    }
    const cell = region.querySelector(".wrong");
    cell?.closest(".scroll").scrollTo(cell.offsetLeft - 300, cell.offsetTop - 180);
    if (region.querySelector(".message.problem, .message.notice")) region.closest("main").scrollTo(0, 0);
  }
  renderError(region, error) {
    region.html = null;
    region.textContent = error.message && `This part could not be shown: ${error.message}`;
  }
  showProgress() {}
}
Shiny.outputBindings.register(new Region(), "recapture.region");

function report(control, on) {
  send({ action: control.dataset.action, name: control.name, value: control.value, on });
}

document.addEventListener("change", ({ target }) => {
  typing = null;
  if (target.dataset.action) report(target, target.checked);
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.dataset.action) report(button, !("off" in button.dataset));
  if (button.dataset.stratum) openMenu(button, event);
  if ("copy" in button.dataset) {
    await navigator.clipboard.writeText(button.closest(".repeat").querySelector(".command").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy command"), 1500);
  }
});

// A stratum's menu is its row of the table: the same numbers, and the same boxes to tick.
function openMenu(stratum, event) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const row = document.querySelector(`[data-row="${CSS.escape(stratum.dataset.stratum)}"]`);
  const headers = row.closest("table").rows[0].cells;
  const facts = make("dl");
  for (const cell of row.querySelectorAll("td:not(.box)")) {
    facts.append(make("dt", { textContent: headers[cell.cellIndex].textContent }));
    facts.append(make("dd", { textContent: cell.textContent }));
  }
  const choices = [...row.querySelectorAll("input")].map((box) =>
    make("button", {
      className: "btn btn-sm btn-outline-primary",
      textContent: (box.checked ? "Undo: " : "") + box.ariaLabel,
      onclick: () => (menu.hidePopover(), stratum.focus(), box.click()),
    }),
  );
  menu.ariaLabel = stratum.ariaLabel;
  menu.replaceChildren(make("h2", { textContent: stratum.ariaLabel }), facts, ...choices);
  menu.showPopover();
  const { right, top } = stratum.getBoundingClientRect();
  const y = event.detail ? event.clientY - 40 : top;
  menu.style.left = `${Math.min(right + 6, innerWidth - menu.offsetWidth - 8)}px`;
  menu.style.top = `${Math.max(8, Math.min(y, innerHeight - menu.offsetHeight - 8))}px`;
  choices[0]?.focus();
}

// Arrow keys move along the strata, through the menu, and up and down the table's boxes.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  let peers = [];
  if (target.matches(".strip button, #menu button")) peers = target.parentNode.querySelectorAll("button");
  if (target.matches("#strata input")) {
    const across = key === "ArrowLeft" || key === "ArrowRight";
    peers = across ? target.closest("tr").querySelectorAll("input") : document.querySelectorAll(`#strata [name=${target.name}]`);
  }
  const at = [...peers].indexOf(target);
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[key];
  if (at < 0 || !step || event.altKey) return;
  event.preventDefault();
  peers[Math.max(0, Math.min(at + step, peers.length - 1))].focus();
});

// Files: refuse one that is too large before Shiny sends it, and take a drop anywhere.
document.addEventListener(
  "change",
  (event) => {
    const file = event.target === upload && upload.files[0];
    if (!file || file.size <= Number(upload.dataset.limit)) return;
    event.stopPropagation();
    send({ action: "too-large", name: file.name });
    upload.value = "";
  },
  true,
);
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", kind === "dragover");
    if (kind !== "drop") return;
    const first = new DataTransfer();
    first.items.add(event.dataTransfer.files[0]);
    upload.files = first.files;
    document.querySelector(".nav-link").click();
    upload.dispatchEvent(new Event("change", { bubbles: true }));
  });
}
