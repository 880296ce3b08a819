/** The Jinja engines that the lint has been measured on. */
export const PORTABILITY_TARGETS = ["huggingface-jinja", "llama.cpp", "minijinja"] as const;
export type PortabilityTarget = (typeof PORTABILITY_TARGETS)[number];
