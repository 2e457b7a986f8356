import { DEFAULT_ADDRESS, parseAddress } from "../drivers/relay/address.js";
import { loadSettings, saveSettings } from "./settings.js";
import { byId, markField, showStatus } from "./view.js";

/** Anything shorter could be guessed, and cannot be a code that the relay made. */
const MIN_CODE_LENGTH = 16;

const addressField = byId<HTMLInputElement>("address");
const codeField = byId<HTMLInputElement>("code");
const form = byId("pairing");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const address = parseAddress(addressField.value);
  const code = codeField.value.replace(/[\s"']/g, "").toLowerCase();
  const isCode = code.length >= MIN_CODE_LENGTH;
  markField(
    addressField,
    address ? "" : `Enter an address on this computer, such as http://${DEFAULT_ADDRESS}.`,
  );
  markField(codeField, isCode ? "" : "Paste the whole code, which has 40 letters and digits.");
  if (!address || !isCode) return (address ? codeField : addressField).focus();
  await saveSettings({ address, code });
  byId("saved").textContent = "Saved.";
});

let wasEdited = false;
form.addEventListener("input", () => {
  wasEdited = true;
  byId("saved").textContent = "";
});

showStatus();
void loadSettings().then(({ address, code }) => {
  if (wasEdited || !code) return;
  addressField.value = `http://${address}`;
  codeField.value = code;
});
