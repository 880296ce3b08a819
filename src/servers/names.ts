export const SERVER_NAMES = ["llama-server", "vllm", "sglang"] as const;
export type ServerName = (typeof SERVER_NAMES)[number];

/** No server: requests go to `apply_chat_template` as they are. */
export const NO_SERVER = "transformers";

/** The values of `--as` and of `server:`. */
export const SERVER_CHOICES = [NO_SERVER, ...SERVER_NAMES] as const;
export type ServerChoice = (typeof SERVER_CHOICES)[number];
