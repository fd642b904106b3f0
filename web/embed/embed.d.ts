/** What the glue of src/main.rs exports. */
export default function init(): Promise<unknown>;

export class Sensor {
  constructor(worker: Worker, worklet: string, emit: (type: string, detail: unknown) => void);
  load(model: Uint8Array): Promise<string[]>;
  start(sensitivity?: number): Promise<void>;
  stop(): void;
}
