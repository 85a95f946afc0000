import { InvalidArgumentError, Option } from "commander";

type Range = { min: number; max?: number; whole?: boolean };

/** A parser for commander, which puts the flag's name before the message. */
export function numberIn({ min, max = Number.MAX_SAFE_INTEGER, whole = true }: Range): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= min && value <= max && (!whole || Number.isInteger(value))) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a ${whole ? "whole " : ""}number ${range}.`);
  };
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const dataOption = () => new Option("--data <dir>", "the folder that holds Pawl's state").default(".pawl");

export const portOption = (port: number) =>
  new Option("--port <n>", "the port on 127.0.0.1; 0 picks a free one")
    .argParser(numberIn({ min: 0, max: 65_535 }))
    .default(port);

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
