import { closeSync, openSync, readFileSync, renameSync, writeSync } from 'node:fs';
import { join } from 'node:path';

/** Turns a SmolLM2 checkpoint (the Llama architecture, in bfloat16) into a GGUF file with 8-bit weights. */

const ALIGNMENT = 32;
const BLOCK = 32;
const [UINT32, INT32, FLOAT32, BOOLEAN, STRING, ARRAY] = [4, 5, 6, 7, 8, 9];
const [TENSOR_F32, TENSOR_Q8_0] = [0, 8];
const [TOKEN_NORMAL, TOKEN_CONTROL] = [1, 3];
const NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};

const bytesOf = ({ buffer }: { buffer: ArrayBufferLike }): Buffer => Buffer.from(buffer);
const u32 = (...values: number[]): Buffer => bytesOf(Uint32Array.from(values));
const u64 = (...values: number[]): Buffer => bytesOf(BigUint64Array.from(values, BigInt));
const text = (value: string): Buffer => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const padded = (bytes: Buffer): Buffer => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

const whole = (value: number): Buffer => u32(UINT32, value);
const real = (value: number): Buffer => Buffer.concat([u32(FLOAT32), bytesOf(Float32Array.of(value))]);
const words = (value: string): Buffer => Buffer.concat([u32(STRING), text(value)]);
const list = (type: number, items: Buffer[]): Buffer => Buffer.concat([u32(ARRAY, type), u64(items.length), ...items]);
const no = Buffer.concat([u32(BOOLEAN), Buffer.of(0)]);

/** Blocks of 32 signed bytes, each after its scale as a half-precision float. */
function quantize(values: Float32Array): Buffer {
  const out = Buffer.alloc((values.length / BLOCK) * (BLOCK + 2));
  for (let start = 0, at = 0; start < values.length; start += BLOCK, at += BLOCK + 2) {
    let largest = 0;
    for (let index = 0; index < BLOCK; index++) largest = Math.max(largest, Math.abs(values[start + index] as number));
    const wanted = Math.max(largest / 127, 2 ** -14);
    const exponent = Math.floor(Math.log2(wanted));
    const fraction = Math.ceil((wanted / 2 ** exponent - 1) * 1024);
    out.writeUInt16LE((exponent + 15) * 1024 + fraction, at);
    const scale = 2 ** exponent * (1 + fraction / 1024);
    for (let index = 0; index < BLOCK; index++)
      out[at + 2 + index] = Math.round((values[start + index] as number) / scale);
  }
  return out;
}

/** Transformers keeps the two halves of a head's rotation apart; llama.cpp wants them interleaved. */
function interleave(values: Float32Array, columns: number, headSize: number): Float32Array {
  const out = new Float32Array(values.length);
  for (let row = 0; row < values.length / columns; row++) {
    const inHead = row % headSize;
    const from = row - inHead + (inHead % 2) * (headSize / 2) + Math.floor(inHead / 2);
    out.set(values.subarray(from * columns, (from + 1) * columns), row * columns);
  }
  return out;
}

export function convert(folder: string, target: string): void {
  const [config, tokenizer, { chat_template }] = ['config', 'tokenizer', 'tokenizer_config'].map((name) =>
    JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8')),
  );
  const headSize = config.hidden_size / config.num_attention_heads;
  const tokens: string[] = [];
  for (const [token, id] of Object.entries<number>(tokenizer.model.vocab)) tokens[id] = token;
  const special = new Set(tokenizer.added_tokens.map(({ id }: { id: number }) => id));
  const metadata = Object.entries({
    'general.architecture': words('llama'),
    'llama.context_length': whole(config.max_position_embeddings),
    'llama.embedding_length': whole(config.hidden_size),
    'llama.block_count': whole(config.num_hidden_layers),
    'llama.feed_forward_length': whole(config.intermediate_size),
    'llama.attention.head_count': whole(config.num_attention_heads),
    'llama.attention.head_count_kv': whole(config.num_key_value_heads),
    'llama.attention.layer_norm_rms_epsilon': real(config.rms_norm_eps),
    'llama.rope.dimension_count': whole(headSize),
    'llama.rope.freq_base': real(config.rope_theta),
    'tokenizer.ggml.model': words('gpt2'),
    'tokenizer.ggml.pre': words('smollm'),
    'tokenizer.ggml.tokens': list(STRING, tokens.map(text)),
    'tokenizer.ggml.token_type': list(
      INT32,
      tokens.map((_, id) => u32(special.has(id) ? TOKEN_CONTROL : TOKEN_NORMAL)),
    ),
    'tokenizer.ggml.merges': list(STRING, tokenizer.model.merges.map(text)),
    'tokenizer.ggml.bos_token_id': whole(config.bos_token_id),
    'tokenizer.ggml.eos_token_id': whole(config.eos_token_id),
    'tokenizer.ggml.add_bos_token': no,
    'tokenizer.chat_template': words(chat_template),
  });

  const file = readFileSync(join(folder, 'model.safetensors'));
  const dataStart = 8 + Number(file.readBigUInt64LE());
  const { __metadata__: _, ...index } = JSON.parse(file.toString('utf8', 8, dataStart));
  let offset = 0;
  const tensors = Object.entries<{ shape: number[]; data_offsets: [number, number] }>(index).map(([key, tensor]) => {
    const [from, to] = tensor.data_offsets;
    const bits = new Uint32Array((to - from) / 2);
    for (let at = 0; at < bits.length; at++) bits[at] = file.readUInt16LE(dataStart + from + 2 * at) << 16;
    const part = key.split('.').at(-2) as string;
    const layer = /layers\.(\d+)/.exec(key)?.[1];
    const columns = tensor.shape[1];
    const plain = new Float32Array(bits.buffer);
    const values = columns && /^[qk]_/.test(part) ? interleave(plain, columns, headSize) : plain;
    const data = padded(columns ? quantize(values) : bytesOf(values));
    const info = Buffer.concat([
      text(`${layer ? `blk.${layer}.` : ''}${NAMES[part]}.weight`),
      u32(tensor.shape.length),
      u64(...tensor.shape.toReversed()),
      u32(columns ? TENSOR_Q8_0 : TENSOR_F32),
      u64(offset),
    ]);
    offset += data.length;
    return { info, data };
  });

  const header = Buffer.concat([
    Buffer.from('GGUF'),
    u32(3),
    u64(tensors.length, metadata.length),
    ...metadata.flatMap(([key, value]) => [text(key), value]),
    ...tensors.map(({ info }) => info),
  ]);
  const out = openSync(`${target}.part`, 'w');
  for (const bytes of [padded(header), ...tensors.map(({ data }) => data)]) writeSync(out, bytes);
  closeSync(out);
  renameSync(`${target}.part`, target);
}
