// Apart from config.ts, whose libraries are slow to load.
export const CONFIG_NAME = "chatgate.yaml";
export const CONFIG_NAMES: readonly string[] = [CONFIG_NAME, "chatgate.yml"];
