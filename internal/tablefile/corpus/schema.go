package corpus

import (
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/robotsaudit/robotsaudit/internal/columnar/arrowipc"
	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
)

// agentsField is the list of strings that removed rows gain.
var agentsField = parquetfile.ListField(agentsColumn, format.Optional,
	parquetfile.StringField("element", format.Optional))

// appendList adds one row to a chunk of agentsField.
func appendList(chunk *parquetfile.Chunk, values []string) {
	const emptyListDefinition, itemDefinition = 1, 3
	if len(values) == 0 {
		chunk.AppendRuns(parquetfile.Run{Count: 1, Definition: emptyListDefinition})
	}
	for i, value := range values {
		chunk.AppendRuns(parquetfile.Run{Text: value, Count: 1, Repetition: uint8(min(i, 1)), Definition: itemDefinition})
	}
}

// withAgentsField returns a valid schema with agentsField last, in place of any
// field of that name.
func withAgentsField(schema []format.SchemaElement) []format.SchemaElement {
	result := []format.SchemaElement{schema[0]}
	fields, rest := int32(1), schema[1:]
	for range schema[0].NumChildren.V {
		size := 0 // It becomes the number of nodes in the next top-level field.
		for pending := 1; pending > 0; size++ {
			pending += max(0, int(rest[size].NumChildren.V)) - 1
		}
		if rest[0].Name != agentsColumn {
			result = append(result, rest[:size]...)
			fields++
		}
		rest = rest[size:]
	}
	result[0].NumChildren = thrift.New(fields)
	return append(result, agentsField...)
}

const arrowSchemaKey = "ARROW:schema"

// schemaCopies update the copies of the schema that some tools keep in the
// metadata. Left alone, Spark's would hide the new column, and Arrow's would no
// longer be used to restore time zones and the like.
var schemaCopies = map[string]func(string) (string, bool){
	arrowSchemaKey: withArrowField,
	"org.apache.spark.sql.parquet.row.metadata": withSparkField,
}

func withAgentsMetadata(metadata []format.KeyValue) []format.KeyValue {
	metadata = slices.Clone(metadata)
	for i, entry := range metadata {
		if update, ok := schemaCopies[entry.Key]; ok {
			if value, ok := update(entry.Value); ok {
				metadata[i].Value = value
			}
		}
	}
	return metadata
}

func parseArrowSchema(encoded string) (arrowipc.RawSchema, error) {
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return arrowipc.RawSchema{}, err
	}
	return arrowipc.ParseSchema(message)
}

func withArrowField(encoded string) (string, bool) {
	schema, err := parseArrowSchema(encoded)
	if err != nil {
		return "", false
	}
	message, err := schema.WithStringList(agentsColumn).Message()
	return base64.StdEncoding.EncodeToString(message), err == nil
}

// categoricalLeaves returns the leaves that Arrow's schema gives a dictionary. polars reads such a column, its
// Categorical or Enum, only from pages that have one.
func categoricalLeaves(file *parquetfile.File) map[int]arrowipc.Dictionary {
	found := map[int]arrowipc.Dictionary{}
	for _, entry := range file.Meta.KeyValueMetadata {
		if entry.Key != arrowSchemaKey {
			continue
		}
		if schema, err := parseArrowSchema(entry.Value); err == nil {
			if fields, leaves, err := schema.Dictionaries(); err == nil && leaves == len(file.Leaves) {
				for _, field := range fields {
					found[field.Leaf] = field
				}
			}
		}
	}
	return found
}

// keptMetadata returns the metadata without the values of Enums that only removed rows hold.
func keptMetadata(metadata []format.KeyValue, enums arrowipc.EnumValues) ([]format.KeyValue, error) {
	i := slices.IndexFunc(metadata, func(entry format.KeyValue) bool { return entry.Key == arrowSchemaKey })
	if len(enums) == 0 || i < 0 {
		return metadata, nil
	}
	schema, err := parseArrowSchema(metadata[i].Value)
	if err == nil {
		schema, err = schema.ForKeptRows(enums)
	}
	if err != nil {
		return nil, err
	}
	message, err := schema.Message()
	metadata = slices.Clone(metadata)
	metadata[i].Value = base64.StdEncoding.EncodeToString(message)
	return metadata, err
}

func withSparkField(encoded string) (string, bool) {
	var schema struct {
		Type   string            `json:"type"`
		Fields []json.RawMessage `json:"fields"`
	}
	if err := json.Unmarshal([]byte(encoded), &schema); err != nil {
		return "", false
	}
	schema.Fields = slices.DeleteFunc(schema.Fields, func(raw json.RawMessage) bool {
		var field struct{ Name string }
		return json.Unmarshal(raw, &field) == nil && field.Name == agentsColumn
	})
	const listType = `{"type":"array","elementType":"string","containsNull":true}`
	const field = `{"name":"` + agentsColumn + `","type":` + listType + `,"nullable":true,"metadata":{}}`
	schema.Fields = append(schema.Fields, json.RawMessage(field))
	updated, err := json.Marshal(schema)
	return string(updated), err == nil
}
