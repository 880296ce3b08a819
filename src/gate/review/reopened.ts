// Which security findings are open only because the template's pin moved.
import { unlessRefused } from "../../chat/attempt.ts";
import { ChatTemplate } from "../../chat/chat-template.ts";
import type { Review } from "../../fleet/lock/lock.ts";
import { graphOf } from "../../jinja/analysis/graph.ts";
import { behaviourOf, surroundingsIn } from "../../jinja/analysis/surroundings.ts";
import { positionAt } from "../../jinja/position.ts";
import type { Node, Range } from "../../jinja/syntax/ast.ts";
import { children, walk } from "../../jinja/syntax/walk.ts";
import { append } from "../../jinja/multimap.ts";
import { codeAt } from "../../checks/security/rule.ts";
import { contains } from "../../explore/decisions.ts";
import { withoutMarkers } from "../../conversation/markers.ts";
import { rangeOfPlace, type Place } from "../../probe/place.ts";
import { isReviewable, reviewedCopy, type Judged } from "../check/verdict.ts";
import type { Member } from "../member.ts";
import { restatedReviews } from "./older-reviews.ts";

/**
 * Gives each open security finding the review of an earlier pin that was about the very same thing. The fingerprint and
 * the message must be equal, and so must the code around it: they quote a variable's name, but not what it holds.
 */
export function withEarlierReviews(findings: readonly Judged[], member: Member): Judged[] {
  const { stored } = member;
  const { files } = member.subject.model;
  const reviews = [...(stored?.lock.reviews ?? []), ...restatedReviews(member)];
  const versions = new Map<string | undefined, Version | undefined>([[undefined, undefined]]);
  const versionOf = (text: string | undefined): Version | undefined => {
    if (text !== undefined && !versions.has(text)) versions.set(text, readVersion(text));
    return versions.get(text);
  };
  return findings.map((finding) => {
    if (finding.check !== "security" || finding.status === "reviewed" || !isReviewable(finding)) return finding;
    const isSame = ({ fingerprint, message, pin, line }: Review): boolean => {
      if (fingerprint !== finding.fingerprint || message !== finding.message) return false;
      // It is about another of the model's files.
      if (finding.place?.line === undefined) return true;
      const before = versionOf(stored?.templateTexts.get(pin));
      const after = versionOf(reviewedCopy(finding, files).text);
      if (!before || !after) return false;
      const { place, others = [] } = finding;
      return isUntouched(place, before, after, line) && others.every((each) => isUntouched(each, before, after));
    };
    const earlier = reviews.findLast(isSame);
    return earlier ? { ...finding, earlierReason: earlier.reason } : finding;
  });
}

interface Version {
  readonly source: string;
  readonly body: readonly Node[];
  readonly nodesByCode: ReadonlyMap<string, Node[]>;
  readonly surroundings: (node: Node) => string | undefined;
  readonly behaviour: () => string;
}

/** Undefined for a template that cannot be followed to its end. */
function readVersion(text: string): Version | undefined {
  const jinja = unlessRefused(() => new ChatTemplate(text).jinja);
  const graph = jinja && graphOf(jinja.body);
  if (!jinja || !graph?.complete) return undefined;
  const { source, body } = jinja;
  const nodesByCode = new Map<string, Node[]>();
  walk(body, (node) => {
    if (node.type === "Text" || graph.termsOf(node).length > 0) append(nodesByCode, codeAt(source, node), node);
  });
  return { source, body, nodesByCode, surroundings: surroundingsIn(graph), behaviour: () => behaviourOf(graph) };
}

/** `oldLine` is where the reviewed finding was, if that is known. */
function isUntouched(place: Place, before: Version, after: Version, oldLine?: number): boolean {
  const nodes = nodesAt(after.body, rangeOfPlace(after.source, place));
  const described = nodes.map(after.surroundings);
  // A finding about no expression in particular is about them all.
  if (nodes.length === 0 || described.includes(undefined)) return before.behaviour() === after.behaviour();
  const shift = (place.line ?? 0) - (oldLine ?? 0);
  return nodes.every((node, index) => {
    // The same code may have stood twice, and been reviewed once.
    const isReviewed = (twin: Node): boolean =>
      oldLine === undefined ||
      index > 0 ||
      positionAt(before.source, twin.start).line + shift === positionAt(after.source, node.start).line;
    const twins = before.nodesByCode.get(codeAt(after.source, node)) ?? [];
    return twins.some((twin) => isReviewed(twin) && before.surroundings(twin) === described[index]);
  });
}

/** The expressions and worded texts that fill a range, or else the innermost node around it. */
function nodesAt(nodes: readonly Node[], range: Range): Node[] {
  if (range.start === range.end) return [];
  return nodes.flatMap((node) => {
    if (node.end <= range.start || range.end <= node.start) return [];
    if (!contains(range, node)) {
      const inner = nodesAt(children(node), range);
      return inner.length > 0 ? inner : [node];
    }
    if (node.type === "Text") return withoutMarkers(node.text).trim() === "" ? [] : [node];
    return node.type === "Output" || node.type === "Assign" ? [node.value] : [node];
  });
}
