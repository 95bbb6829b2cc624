// Numbers with their nouns.

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** For the compiler's labels, which are in the plural. */
export const quantity = (number: number, label: string): string =>
  `${number} ${number === 1 ? label.replace(/s$/, "") : label}`;

/** With its sign, and a true minus. */
export const signed = (number: number): string => `${number < 0 ? "−" : "+"}${Math.abs(number)}`;

/** Without the backticks that the compiler quotes code with, for where there can be no markup. */
export const plain = (message: string): string => message.replaceAll("`", "");
