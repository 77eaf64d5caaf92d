package policy.node_selector_invalid_test

import data.testkit.make_test as make
import data.testkit.run_test as run

_id := "node-selector-invalid"

_annotated(text) := make.namespace({}, {"selector": text})

_invalid(cause) := {run.violation(_id, "metadata.annotations", problem, "Write the annotation as key=value,key2=value2.")} if {
	problem := sprintf("Namespace shop has a selector annotation that does not parse (%s)", [cause])
}

test_annotation[text] if {
	some text, cause in {
		"disk: ssd": `"disk: ssd" is not key=value`,
		"a=b,": `"" is not key=value`,
		"a/b/c=d": `"a/b/c" is not a valid label key`,
		"a=b c": `"b c" is not a valid label value`,
	}
	run.create(_id, _annotated(text), []) == _invalid(cause)
}

test_valid_annotation[text] if {
	some text in ["", "a=", "example.com/a = b, c=d"]
	run.create(_id, _annotated(text), []) == set()
}

test_bad_annotation_does_not_block_other_edits if {
	run.update(_id, _annotated("bad"), make.labelled(_annotated("bad"), {"team": "a"}), []) == set()
	run.update(_id, _annotated("bad"), _annotated("worse"), []) == _invalid(`"worse" is not key=value`)
}

test_pool if {
	problem := `Namespace shop names the pool "cpu", which does not exist`
	cpu := make.namespace({"evenkeel/pool": "cpu"}, {})
	run.create(_id, cpu, []) == {run.violation(_id, "metadata.labels", problem, "Use one of: gpu.")}
	run.create(_id, make.namespace({"evenkeel/pool": "gpu"}, {}), []) == set()

	fix := "Remove the label evenkeel/pool: no pools are configured."
	run.audit_with(_id, cpu, [], {"placement": {"pools": []}}) == {run.violation(_id, "metadata.labels", problem, fix)}
}
