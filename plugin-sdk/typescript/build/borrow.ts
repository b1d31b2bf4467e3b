// componentize-qjs never gives back a borrowed handle, so each call would trap. An owned handle is
// passed in the same way, and JavaScript can dispose of it. So the component is built as if it
// owned the context, and its types are then set right.

export function owning(contract: string): string {
  return contract.replaceAll("borrow<context>", "own<context>");
}

const HEADER_BYTES = 8;
const SECTIONS = { component: 4, type: 7 };
const [OWN, BORROW] = [0x69, 0x68];

class Reader {
  bytes: Uint8Array;
  at = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  /** LEB128. It also steps over a value type, or a byte below 128. */
  number = (): number => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] ?? 0;
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
  };

  /** Bytes after their count, such as a section or a name. */
  sized = (): Uint8Array => {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  };

  /** Does the steps as often as the next number says, which for an option is 0 or 1. */
  each(...steps: (() => unknown)[]): void {
    for (let left = this.number(); left > 0; left--) for (const step of steps) step();
  }
}

/**
 * Changes the bytes in place. The handles of imports are declared inside instance types, so every
 * other `own` is the context in one of the exports.
 */
export function borrowing(component: Uint8Array): Uint8Array {
  const reader = new Reader(component.subarray(HEADER_BYTES));
  while (reader.at < reader.bytes.length) {
    const [id, section] = [reader.number(), reader.sized()];
    if (id === SECTIONS.component) borrowing(section);
    if (id === SECTIONS.type) borrowInTypes(new Reader(section));
  }
  return component;
}

function borrowInTypes(reader: Reader): void {
  const { number, sized } = reader;
  const optionalType = () => reader.each(number);
  for (let left = number(); left > 0; left--) {
    const form = number();
    switch (form) {
      // An instance type, which its import follows at once, so that it ends the section.
      case 0x42:
        return;
      case OWN:
        reader.bytes[reader.at - 1] = BORROW;
        number();
        break;
      // A function: its parameters, then 0 and a type, or 1 and 0.
      case 0x40:
        reader.each(sized, number);
        number();
        number();
        break;
      case 0x72: // record
        reader.each(sized, number);
        break;
      case 0x71: // variant
        reader.each(sized, optionalType, number);
        break;
      case 0x70: // list
      case 0x6b: // option
        number();
        break;
      case 0x6f: // tuple
        reader.each(number);
        break;
      case 0x6d: // enum
        reader.each(sized);
        break;
      case 0x6a: // result
        optionalType();
        optionalType();
        break;
      default:
        // From here up, each is a primitive.
        if (form < 0x73) throw new Error(`the component has a type of the unknown form ${form}`);
    }
  }
}
