import type { Delivery } from "../../contract/webhooks";
import { legible } from "../words";
import { Card, Empty, Table } from "./blocks";
import { Badge, NoValue, When } from "./text";

export function DeliveriesCard({ deliveries }: { deliveries: Delivery[] }) {
  return (
    <Card id="deliveries" title="Latest webhook deliveries">
      {deliveries.length === 0 ? (
        <Empty title="Nothing has been sent yet" />
      ) : (
        <Table label="deliveries" head={["Message", "State", ["Status"], ["Tries"], "Detail", "Created"]}>
          {deliveries.map(({ id, type, state, status, tries, detail, nextTryAt, createdAt }) => (
            <tr>
              <td class="mono tight" title={id}>
                {type}
              </td>
              <td>
                <Badge word={state} />
              </td>
              <td class="number">{status ?? <NoValue />}</td>
              <td class="number">{tries}</td>
              <td class="prose quiet">
                {legible(detail ?? "", 500)}
                {nextTryAt && (
                  <div>
                    Next try <When time={nextTryAt} />
                  </div>
                )}
              </td>
              <td class="quiet">
                <When time={createdAt} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}
