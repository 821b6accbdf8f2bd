import { deflateSync, gzipSync } from 'node:zlib';

export type Colour = [red: number, green: number, blue: number];
export type Point = [x: number, y: number];

const PNG_SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function pngChunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  // A gzip trailer holds the same CRC-32, and zlib.crc32 is missing before Node 20.15.
  const crc = gzipSync(body).subarray(-8).readUInt32LE();
  return Buffer.concat([uint32(data.length), body, uint32(crc)]);
}

/** A white RGB picture with one drawing tool: a smooth line with round ends. */
export class Canvas {
  private readonly width: number;
  private readonly height: number;
  /** Laid out as PNG wants it: each row starts with a filter byte. */
  private readonly rows: Buffer;
  private readonly stride: number;

  constructor(width: number, height: number) {
    this.width = width;
    this.height = height;
    this.stride = 1 + width * 3;
    this.rows = Buffer.alloc(this.stride * height, 255);
    for (let y = 0; y < height; y++) this.rows[y * this.stride] = 0;
  }

  /** Draws through the points, and paints nothing below `floor`. */
  stroke(points: Point[], radius: number, colour: Colour, floor: number = this.height): void {
    points.forEach((point, index) => {
      this.segment(points[index - 1] ?? point, point, radius, colour, floor);
    });
  }

  toPng(): Buffer {
    const eightBitRgb = Buffer.from([8, 2, 0, 0, 0]);
    return Buffer.concat([
      PNG_SIGNATURE,
      pngChunk('IHDR', Buffer.concat([uint32(this.width), uint32(this.height), eightBitRgb])),
      pngChunk('IDAT', deflateSync(this.rows)),
      pngChunk('IEND', Buffer.alloc(0)),
    ]);
  }

  private segment([x0, y0]: Point, [x1, y1]: Point, radius: number, colour: Colour, floor: number): void {
    const [dx, dy] = [x1 - x0, y1 - y0];
    const bottom = Math.min(floor, Math.max(y0, y1) + radius + 1);
    const right = Math.min(this.width, Math.max(x0, x1) + radius + 1);
    for (let y = Math.max(0, Math.floor(Math.min(y0, y1) - radius)); y < bottom; y++) {
      for (let x = Math.max(0, Math.floor(Math.min(x0, x1) - radius)); x < right; x++) {
        const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1));
        const cover = clamp(radius + 0.5 - Math.hypot(x - x0 - along * dx, y - y0 - along * dy));
        if (cover > 0) this.blend(y * this.stride + 1 + x * 3, colour, cover);
      }
    }
  }

  private blend(offset: number, colour: Colour, cover: number): void {
    colour.forEach((value, channel) => {
      this.rows[offset + channel] = Math.round(value * cover + this.rows.readUInt8(offset + channel) * (1 - cover));
    });
  }
}

const clamp = (value: number): number => Math.min(1, Math.max(0, value));
