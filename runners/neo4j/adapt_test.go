package neo4j

import "testing"

func TestACleanUpRunsInSeveralTransactions(t *testing.T) {
	got, err := (&conn{}).Adapt(t.Context(), "MATCH (n:`a-b`) REMOVE n:`a-b`, n.`id`")
	if want := "MATCH (n:`a-b`) CALL { WITH n REMOVE n:`a-b`, n.`id` } IN TRANSACTIONS OF 20000 ROWS"; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}
