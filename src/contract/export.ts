export const EXPORT_FORMATS = ["jsonl", "csv", "warc"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** One slice of an export. `after` is a `seq`, or for a WARC a page's URL; null for the first slice. */
export type SliceOrder = {
  jobId: number;
  format: ExportFormat;
  filter: { afterSeq: number; gone?: boolean; domain?: string; missing?: string; keys?: string[] };
  /** A CSV's columns, which stay as they were at its start. */
  fields: string[];
  after: number | string | null;
};

/** The bytes are a stream, since an RPC carries at most 32 MiB otherwise. `next` is null after the last slice. */
export type ExportSlice = { body: ReadableStream<Uint8Array>; next: SliceOrder["after"] };

export type ExporterRpc = { slice(order: SliceOrder): Promise<ExportSlice> };
