import { Refused } from "../parts/blocks";
import { Layout } from "../parts/layout";
import { jobPath } from "../paths";
import type { Refusal } from "../reader";

function titleOf(status: number): string {
  if (status === 404) return "Not found";
  return status >= 500 ? "Pawl could not show this page" : "That did not work";
}

export function ProblemPage({ refusal, job }: { refusal: Refusal; job?: string }) {
  const title = titleOf(refusal.status);
  return (
    <Layout title={title}>
      <h1>{title}</h1>
      <Refused refusal={refusal} />
      <div class="row">
        <a class="button" href={job ? jobPath(job) : "/"}>
          {job ? `Back to ${job}` : "All jobs"}
        </a>
      </div>
    </Layout>
  );
}
