import { go } from "../address.js";
import { api } from "../api.js";
import { BRIEF_WAIT, follow } from "../jobs.js";
import { fill, h, uniqueId } from "../ui/dom.js";
import { checkbox, dropZone, field, filledIn, form, moreOptions } from "../ui/forms.js";
import { select, submitButton, textField } from "../ui/forms.js";
import { KINDS, modelPath } from "./kinds.js";

const HEADER_BYTES = 16_384;

export function fitForm(signal) {
  const kinds = Object.entries(KINDS).map(([kind, { name, purpose }]) => [
    kind,
    `${name}: ${purpose}`,
  ]);
  const kind = select({ onchange: showOptions }, kinds);
  const name = h("input", { required: true, autocomplete: "off" });
  const columns = h("datalist", { id: uniqueId() });
  const options = h("div.stack");
  const progress = h("div.region");

  function showOptions() {
    const { target, diagnoses, options: ownOptions } = KINDS[kind.value];
    fill(
      options,
      target &&
        textField(target.label, "target", { list: columns.id, placeholder: target.placeholder }),
      diagnoses &&
        checkbox("Diagnose it with learning curves", { name: "diagnose", checked: true }),
      moreOptions(
        ownOptions(),
        textField("Columns to ignore", "ignore", { placeholder: "id, name" }),
      ),
    );
  }

  /** The first line only feeds suggestions. It is the server that reads the file. */
  async function onFile(file) {
    name.value ||= file.name.replace(/\.\w+$/, "");
    const [header] = (await file.slice(0, HEADER_BYTES).text()).split(/[\r\n]/);
    const names = file.name.endsWith(".xlsx") ? [] : splitNames(header.replaceAll('"', ""));
    fill(
      columns,
      names.map((value) => h("option", { value })),
    );
  }

  async function submit(data) {
    const ignored = splitNames(data.get("ignore"));
    data.set("ignore", JSON.stringify(ignored));
    const to = modelPath({ kind: kind.value, name: name.value.trim() });
    await follow(await api.put(to, filledIn(data), BRIEF_WAIT), progress, signal);
    go(to);
  }

  showOptions();
  return form(
    submit,
    dropZone("Drop a table here, or choose it", "CSV or a workbook, with a header", { onFile }),
    field("Kind", kind),
    field("Name", name),
    options,
    columns,
    submitButton("Fit"),
    progress,
  );
}

const splitNames = (text) =>
  text
    .split(/[,;\t]/)
    .map((name) => name.trim())
    .filter(Boolean);
