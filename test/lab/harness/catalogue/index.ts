import { COMMAND_PATIENTS } from "./commands.js";
import { EVENT_PATIENTS } from "./events.js";
import { OTHER_FACTORY_PATIENTS } from "./factories.js";
import { FACTORY_PATIENTS } from "./factory.js";
import { MANAGER_PATIENTS } from "./manager.js";
import { SCHEDULER_PATIENTS } from "./scheduler.js";
import { SETUP_PATIENTS } from "./setup.js";
import type { Era, Need, Patient } from "./types.js";
import { WORKER_PATIENTS } from "./workers.js";

export const PATIENTS: readonly Patient[] = [
  ...FACTORY_PATIENTS,
  ...MANAGER_PATIENTS,
  ...SETUP_PATIENTS,
  ...WORKER_PATIENTS,
  ...SCHEDULER_PATIENTS,
  ...COMMAND_PATIENTS,
];

/** Those beyond PATIENTS have tests of their own, and no recordings. */
const KNOWN: readonly Patient[] = [...PATIENTS, ...EVENT_PATIENTS, ...OTHER_FACTORY_PATIENTS];

export function patientNamed(name: string): Patient {
  const patient = KNOWN.find((candidate) => candidate.name === name);
  if (!patient) throw new Error(`No patient "${name}". There are: ${KNOWN.map((known) => known.name).join(", ")}`);
  return patient;
}

export type Case = Patient & { era: Era };

/** Each patient in each of its eras, less those that need something which is not `available`. */
export function everyCase(available: readonly Need[]): Case[] {
  return PATIENTS.filter(({ needs = [] }) => needs.every((need) => available.includes(need))).flatMap((patient) =>
    patient.eras.map((era) => ({ ...patient, era })),
  );
}

/** Of those, the ones that the tests run. */
export function cases(available: readonly Need[]): Case[] {
  return everyCase(available).filter(({ era, liveEras }) => liveEras?.includes(era) ?? true);
}
