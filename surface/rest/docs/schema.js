// Reading the JSON Schemas that the app publishes.

/** Looks through $ref and "or null", which leave `name` and `nullable` behind. `root` holds the $defs. */
function resolve(schema, root) {
  const { $ref, anyOf, ...own } = schema;
  if (anyOf) return { ...resolve(anyOf[0], root), ...own, nullable: true };
  if (!$ref) return schema;
  const name = $ref.split("/").pop();
  return { ...resolve(root.$defs[name], root), ...own, name };
}

/** The schema of a list's items or of a map's values, if it has one. */
const contentOf = (schema) => schema.items ?? (schema.additionalProperties || undefined);

const fieldsOf = (schema) =>
  Object.entries(schema.properties ?? {}).map(([name, field]) => ({ name, schema: field, required: schema.required?.includes(name) ?? false }));

function typeName(schema, root) {
  const resolved = resolve(schema, root);
  return (resolved.name ?? plainTypeName(resolved, root)) + (resolved.nullable ? " or null" : "");
}

function plainTypeName(schema, root) {
  if (schema.items) return `list of ${typeName(schema.items, root)}`;
  if (contentOf(schema) && fieldsOf(schema).length === 0) return `map of ${typeName(contentOf(schema), root)}`;
  return schema.type ?? "any";
}

const ruleLabels = {
  enum: "one of", default: "default", format: "format", contentEncoding: "encoding", pattern: "pattern",
  minimum: "≥", exclusiveMinimum: ">", maximum: "≤", exclusiveMaximum: "<", multipleOf: "multiple of",
  minLength: "length ≥", maxLength: "length ≤", minItems: "items ≥", maxItems: "items ≤", uniqueItems: "unique items",
  minProperties: "keys ≥", maxProperties: "keys ≤", examples: "example", deprecated: "deprecated",
};

/** What a schema says beyond its type, each as a label and its values. */
function rulesOf(schema, prefix = "") {
  const valuesOf = (keyword) => {
    if (keyword === "default") return [compact(schema.default)];
    return schema[keyword] === true ? [] : [schema[keyword]].flat().map((value) => asText(value) || '""');
  };
  return [
    ...Object.keys(ruleLabels).filter((keyword) => keyword in schema).map((keyword) => ({ label: prefix + ruleLabels[keyword], values: valuesOf(keyword) })),
    ...(schema.allOf ?? []).flatMap((part) => rulesOf(part, prefix)),
    ...(schema.propertyNames ? rulesOf(schema.propertyNames, "keys: ") : []),
  ];
}
