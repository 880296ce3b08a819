/** The parser that llama-server derives takes only JSON for a value that is no string. */
export const derivedParserFails = (reply: string): boolean => /(?<!["\w])(?:True|False)\b/.test(reply);
