import { bareFiles } from "../../src/model/bare.ts";
import { LoadedModel } from "../../src/model/loaded-model.ts";

export const bareModel = (text, options) => new LoadedModel(bareFiles(text, options));
