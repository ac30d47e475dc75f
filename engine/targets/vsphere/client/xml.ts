import { DOMImplementation, DOMParser, XMLSerializer, type Document, type Element } from "@xmldom/xmldom";

const SOAP = "http://schemas.xmlsoap.org/soap/envelope/";
const XSI = "http://www.w3.org/2001/XMLSchema-instance";
const XSD = "http://www.w3.org/2001/XMLSchema";
const XMLNS = "http://www.w3.org/2000/xmlns/";
const VIM = "urn:vim25";

/** A managed object. */
export interface Ref {
  type: string;
  id: string;
}

export interface NodeContent {
  value?: string;
  children?: XmlNode[];
  /** `xsi:type`: which subtype this is. */
  kind?: string;
  /** The plain `type` attribute, which only a reference has. */
  refType?: string;
}

/** An element with its children in order, so that what we read can be sent back with fields that we do not know. */
export class XmlNode {
  readonly value: string;
  readonly children: XmlNode[];
  readonly kind?: string;
  readonly refType?: string;

  constructor(
    readonly name: string,
    content: NodeContent = {},
  ) {
    this.value = content.value ?? "";
    this.children = content.children ?? [];
    this.kind = content.kind;
    this.refType = content.refType;
  }

  get(...path: string[]): XmlNode | undefined {
    const [first, ...rest] = path;
    return first === undefined ? this : this.children.find((child) => child.name === first)?.get(...rest);
  }

  all(name: string): XmlNode[] {
    return this.children.filter((child) => child.name === name);
  }

  /** The members of a property that is an array. */
  items(property: string): XmlNode[] {
    return this.get(property)?.children ?? [];
  }

  text(...path: string[]): string {
    return this.get(...path)?.value ?? "";
  }

  number(...path: string[]): number {
    return Number(this.text(...path));
  }

  flag(...path: string[]): boolean {
    return ["true", "1"].includes(this.text(...path));
  }

  ref(...path: string[]): Ref | undefined {
    const node = this.get(...path);
    return node?.refType === undefined ? undefined : { type: node.refType, id: node.value };
  }

  refs(property: string): Ref[] {
    return this.items(property).flatMap((item) => item.ref() ?? []);
  }

  renamed(name: string): XmlNode {
    return new XmlNode(name, this);
  }

  withChildren(children: XmlNode[]): XmlNode {
    return new XmlNode(this.name, { ...this, children });
  }

  /** A copy in which the named children are replaced where they stand, or dropped if undefined. */
  edited(changes: Record<string, XmlNode | string | undefined>): XmlNode {
    return this.withChildren(
      this.children.flatMap((child) => {
        if (!Object.hasOwn(changes, child.name)) return child;
        const change = changes[child.name];
        return typeof change === "string"
          ? new XmlNode(child.name, { value: change })
          : (change?.renamed(child.name) ?? []);
      }),
    );
  }
}

/** Throws on text that is not well formed. */
export function parseDocument(text: string): Document {
  const parser = new DOMParser({
    // The default follows XML 1.1, which would also rewrite U+0085 and U+2028 in names.
    normalizeLineEndings: (source) => source.replace(/\r\n?/g, "\n"),
    onError(level, message) {
      if (level !== "warning") throw new Error(message);
    },
  });
  return parser.parseFromString(text.replace(/^\uFEFF/, ""), "text/xml");
}

/** Undefined for what is not XML, such as a proxy's error page. */
export function parseXml(text: string): XmlNode | undefined {
  try {
    const root = parseDocument(text).documentElement;
    return root ? fromElement(root) : undefined;
  } catch {
    return undefined;
  }
}

export function toEnvelope(request: XmlNode): string {
  const document = new DOMImplementation().createDocument(SOAP, "soapenv:Envelope");
  const envelope = document.documentElement!;
  envelope.setAttributeNS(XMLNS, "xmlns:xsi", XSI);
  envelope.setAttributeNS(XMLNS, "xmlns:xsd", XSD);
  envelope.appendChild(document.createElementNS(SOAP, "soapenv:Body")).appendChild(toElement(document, request));
  const text = new XMLSerializer().serializeToString(document);
  // A parser turns a bare carriage return into a line feed.
  return `<?xml version="1.0" encoding="UTF-8"?>${text.replaceAll("\r", "&#13;")}`;
}

function fromElement(element: Element): XmlNode {
  const children: XmlNode[] = [];
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child.nodeType === child.ELEMENT_NODE) children.push(fromElement(child as Element));
  }
  return new XmlNode(element.localName ?? element.tagName, {
    children,
    value: children.length > 0 ? "" : (element.textContent ?? ""),
    kind: element.getAttributeNS(XSI, "type") || undefined,
    refType: element.getAttribute("type") || undefined,
  });
}

function toElement(document: Document, node: XmlNode): Element {
  const element = document.createElementNS(VIM, node.name);
  if (node.refType) element.setAttribute("type", node.refType);
  if (node.kind) element.setAttributeNS(XSI, "xsi:type", node.kind);
  if (node.value) element.appendChild(document.createTextNode(node.value));
  for (const child of node.children) element.appendChild(toElement(document, child));
  return element;
}
