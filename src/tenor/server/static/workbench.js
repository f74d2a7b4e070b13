// What makes the workbench quicker to use. Every page also works without it.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

// Send a file as soon as it is chosen or dropped, unless the server would refuse it.
function sendOnDrop(form) {
  const input = form.querySelector("input[type=file]");
  const status = form.querySelector("[role=status]");
  const send = () => {
    const [file] = input.files;
    if (!file) return;
    const isTooLarge = file.size > Number(form.dataset.most);
    status.className = isTooLarge ? "note bad" : "";
    status.textContent = isTooLarge ? form.dataset.tooLarge : `Reading ${file.name}…`;
    if (isTooLarge) input.value = "";
    else form.requestSubmit();
  };
  input.addEventListener("change", send);
  // A file that misses the box would otherwise be opened by the browser, in place of the page.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("is-over");
  });
  addEventListener("dragleave", () => form.classList.remove("is-over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("is-over");
    if (event.dataTransfer.files.length > 1) {
      status.className = "note bad";
      status.textContent = "Drop one file at a time. Later exports can be added to its analysis.";
      return;
    }
    input.files = event.dataTransfer.files;
    send();
  });
  addEventListener("pageshow", (event) => {
    if (event.persisted) [input.value, status.textContent] = ["", ""];
  });
}

async function followProgress(element) {
  const status = element.querySelector("[role=status]");
  const bar = element.querySelector("progress");
  for (;;) {
    const response = await fetch(element.dataset.progress).catch(() => null);
    const progress = response?.ok ? (await response.json()).progress : null;
    if (response && !progress) return location.reload();
    const { stage, done, total } = progress ?? { stage: "The server is not answering" };
    const counts = `: ${done?.toLocaleString("en")} of ${total?.toLocaleString("en")}`;
    status.textContent = stage + (done < total ? counts : "…");
    if (done < total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    await pause(0.5);
  }
}

// Only the findings reload by themselves, since another page may hold what someone is typing.
async function awaitWholeFindings(note) {
  do await pause(1);
  while (await fetch(note.dataset.draft).then((each) => each.json()).catch(() => true) === true);
  if (document.querySelector(".findings")) location.reload();
  else note.hidden = true;
}

// A second click, while the first is on its way, would make an edit twice.
function sendOnce(form) {
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
  });
  addEventListener("pageshow", () => (form.ariaBusy = null));
}

// Names that were typed and left are saved with the one that is sent, or else asked about.
function keepTypedNames(forms) {
  const isTyped = (form) => form.elements.name.value.trim() && !form.ariaBusy
    && form.elements.name.value !== form.elements.name.defaultValue;
  for (const form of forms) {
    form.addEventListener("input", () => form.classList.toggle("is-typed", isTyped(form)));
    form.addEventListener("submit", async (event) => {
      const others = forms.filter((each) => each !== form && isTyped(each));
      if (!others.length) return;
      event.preventDefault();
      for (const each of others) {
        const sent = { method: "POST", body: new FormData(each), redirect: "manual" };
        const { type } = await fetch(each.getAttribute("action"), sent);
        each.ariaBusy = "true";
        // Sent again as a page, a refusal shows its cause.
        if (type !== "opaqueredirect") return each.submit();
      }
      form.submit();
    });
  }
  addEventListener("beforeunload", (event) => forms.some(isTyped) && event.preventDefault());
}

function countTicked(label) {
  const count = () => {
    const ticked = all("[form=ticked]:checked").length;
    label.textContent = `${ticked} ticked`;
    for (const button of all("#ticked button")) {
      button.disabled = ticked < (button.value === "move" ? 1 : 2);
    }
  };
  addEventListener("change", count);
  addEventListener("pageshow", count);
  count();
}

function findTheme(box) {
  const labels = all(".ticks label");
  const narrow = () => {
    const typed = box.value.trim().toLowerCase();
    for (const each of labels) each.hidden = !each.control.value.toLowerCase().includes(typed);
  };
  box.addEventListener("input", narrow);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    if (event.key === "Enter" && box.value.trim()) labels.find((each) => !each.hidden)?.control.click();
    box.value = "";
    narrow();
    box.blur();
  });
}

function step(by) {
  const links = all("[data-step]");
  const card = document.activeElement.closest(".reviews li") ?? document.querySelector("li:target");
  const next = links[links.findIndex((each) => card?.contains(each)) + by];
  next?.focus({ preventScroll: true });
  next?.closest("li").scrollIntoView({ block: "nearest" });
}

function pressKey(event) {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  const target = all("[data-key]").find((each) => each.dataset.key === event.key);
  if (target) {
    event.preventDefault();
    target.closest("details")?.setAttribute("open", "");
    if (target.matches("a, [type=checkbox]")) target.click();
    else target.focus();
  } else if (event.key === "Enter" && event.target.matches("body, main") && !event.repeat) {
    document.querySelector("form[data-enter]")?.requestSubmit();
  } else if (event.key === "j" || event.key === "k") {
    step(event.key === "j" ? 1 : -1);
  }
}

all("form.drop").forEach(sendOnDrop);
all("form[method=post]").forEach(sendOnce);
keepTypedNames(all("form.rename"));
all("[data-progress]").forEach(followProgress);
all("[data-draft]").forEach(awaitWholeFindings);
all("[data-ticked]").forEach(countTicked);
all("[data-find]").forEach(findTheme);
for (const button of all("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}
if (matchMedia("(max-width: 48rem)").matches) {
  for (const each of all("[data-closed-when-narrow]")) each.open = false;
}
addEventListener("keydown", pressKey);

// The note on an edit is no part of an address to share.
const address = new URL(location);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
}
