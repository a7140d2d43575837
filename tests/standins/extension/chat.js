// A chat site in small: it streams a reply, and notes any prompt that arrives while it is still writing.
const [log, box, send] = ["log", "box", "send"].map((id) => document.getElementById(id));
window.prompts = [];
window.interrupted = false;

async function ask() {
  window.interrupted ||= log.classList.contains("busy");
  window.prompts.push(box.innerText);
  box.innerText = "";
  log.classList.add("busy");
  const reply = log.appendChild(document.createElement("pre"));
  const text = JSON.stringify({headline: `Reply ${window.prompts.length} from ${location.protocol}`, points: [{text: "It is simple."}]});
  for (const piece of text.match(/.{1,40}/g)) {
    await new Promise((done) => setTimeout(done, 100));
    reply.textContent += piece;
  }
  log.classList.remove("busy");
}

send.onclick = ask;
box.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), ask());
