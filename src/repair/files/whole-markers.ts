import { hasRightValue, type FileRepair, type Setting } from "./file-repair.ts";
import { isJsonArray, isJsonObject, type Json } from "../../jinja/json.ts";
import { TOKENS_MAP } from "../../model/tokenizer/settings.ts";
import { readTokenizerFile, TOKENIZER_FILE } from "../../model/tokenizer/tokenizer-file.ts";
import { MATCHING_FLAGS } from "../../checks/contract/rules/marker-unmatched.ts";
import { TOKENIZER_CONFIG } from "../../model/pinned-files.ts";

export const wholeMarkers: FileRepair = {
  id: "whole-markers",
  summary: "A marker is one token wherever the template writes it",
  rules: ["marker-unmatched"],
  takes: hasRightValue,
  changesIds: true,
  propose(folder, _trial, findings) {
    const markers = new Set<Json | undefined>(findings.map(({ key }) => key));
    const settingsIn = (file: string, value: Json | undefined, path: Setting["path"] = []): Setting[] => {
      if (isJsonArray(value)) return value.flatMap((each, index) => settingsIn(file, each, [...path, index]));
      if (!isJsonObject(value)) return [];
      if (!markers.has(value["content"]))
        return Object.entries(value).flatMap(([key, each]) => settingsIn(file, each, [...path, key]));
      return MATCHING_FLAGS.filter((flag) => value[flag] === true).map((flag) => ({
        file,
        path: [...path, flag],
        value: false,
      }));
    };
    const listed = folder.has(TOKENIZER_FILE) ? readTokenizerFile(folder).pipeline["added_tokens"] : undefined;
    return [
      ...settingsIn(TOKENIZER_FILE, listed, ["added_tokens"]),
      ...[TOKENIZER_CONFIG, TOKENS_MAP].flatMap((file) => settingsIn(file, folder.json(file))),
    ];
  },
};
