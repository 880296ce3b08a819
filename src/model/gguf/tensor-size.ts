import { GGMLQuantizationType, type GGUFTensorInfo } from "@huggingface/gguf";

const BITS_PER_WEIGHT: Readonly<Record<string, number>> = {
  F32: 32,
  F16: 16,
  Q4_0: 4.5,
  Q4_1: 5,
  Q5_0: 5.5,
  Q5_1: 6,
  Q8_0: 8.5,
  Q8_1: 9,
  Q2_K: 2.625,
  Q3_K: 3.4375,
  Q4_K: 4.5,
  Q5_K: 5.5,
  Q6_K: 6.5625,
  Q8_K: 9.125,
  IQ2_XXS: 2.0625,
  IQ2_XS: 2.3125,
  IQ3_XXS: 3.0625,
  IQ1_S: 1.5625,
  IQ4_NL: 4.5,
  IQ3_S: 3.4375,
  IQ2_S: 2.5625,
  IQ4_XS: 4.25,
  I8: 8,
  I16: 16,
  I32: 32,
  I64: 64,
  F64: 64,
  IQ1_M: 1.75,
  BF16: 16,
  TQ1_0: 1.6875,
  TQ2_0: 2.0625,
  MXFP4: 4.25,
  NVFP4: 4.5,
  Q1_0: 1.125,
};

/** For a type newer than the table, the least that it could take. */
export function tensorBytes({ shape, dtype }: Pick<GGUFTensorInfo, "shape" | "dtype">): number {
  const weights = shape.reduce((product, length) => product * Number(length), 1);
  return Math.floor((weights * (BITS_PER_WEIGHT[GGMLQuantizationType[dtype]] ?? 1)) / 8);
}
