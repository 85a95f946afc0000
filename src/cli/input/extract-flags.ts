import { type Command, InvalidArgumentError, Option } from "commander";
import { ExtractSpec, PRESETS, type Preset } from "../../contract/extract-spec";
import { checked } from "./job-file";

export type ExtractFlags = { job?: string; preset?: Preset; field?: Record<string, string> };

function addField(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  // A selector may hold "=" too, so a name may not look like the start of one.
  const [, name, css] = /^\s*([^=[\s][^=[]*?)\s*=\s*(\S.*)$/s.exec(text) ?? [];
  if (!name || !css) throw new InvalidArgumentError("Give NAME=CSS, such as price=.price.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`The field ${name} is given twice.`);
  return { ...earlier, [name]: css };
}

export function withExtractFlags(command: Command, jobHelp: string): Command {
  return command
    .option("--job <file>", jobHelp)
    .addOption(new Option("--preset <name>", "a ready set of fields").choices(PRESETS))
    .option("--field <name=css>", "a field read by a CSS selector; may be repeated", addField);
}

export const changesExtract = ({ job, preset, field }: ExtractFlags): boolean => Boolean(job ?? preset ?? field);

/** `--preset` replaces the preset of `base`, and each `--field` its field of that name. */
export function overrideExtract(base: ExtractSpec | undefined, { preset, field }: ExtractFlags): ExtractSpec {
  const extract = { ...base, ...(preset && { preset }), ...(field && { fields: { ...base?.fields, ...field } }) };
  return checked(ExtractSpec, extract, "The fields are not valid:");
}
