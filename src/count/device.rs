//! The hardware that a count runs on.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::checkerboard::{Card, default_workers, open_cards};
use crate::error::{Error, Result};
use crate::run::{default_threads, processor_name};
use crate::simd::Instructions;

/// Where a count runs. It is written `auto`, `cpu`, `gpu` or `gpu:0,2`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The processor: a card is used only if it is asked for.
    #[default]
    Auto,
    /// The processor.
    Cpu,
    /// These NVIDIA cards, or all that are visible if none is named. Each entry is a queue of work.
    Gpu(Vec<usize>),
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let cards = || {
            text.strip_prefix("gpu:")?.split(',').map(|card| card.trim().parse().ok()).collect::<Option<_>>()
        };
        match text {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "gpu" => Ok(Self::Gpu(Vec::new())),
            _ => cards()
                .map(Self::Gpu)
                .ok_or(Error::Invalid("a device is auto, cpu, gpu or a list like gpu:0,2".into())),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::Gpu(cards) if cards.is_empty() => f.write_str("gpu"),
            Self::Gpu(cards) => {
                write!(f, "gpu:{}", cards.iter().map(usize::to_string).collect::<Vec<_>>().join(","))
            }
        }
    }
}

/// A [`Device`] that has been opened.
pub(super) struct Hardware {
    pub(super) instructions: Instructions,
    /// None for the processor.
    pub(super) cards: Vec<Arc<Card>>,
    pub(super) threads: Option<usize>,
}

impl Hardware {
    pub(super) fn open(device: &Device, instructions: Instructions, threads: Option<usize>) -> Result<Self> {
        let Device::Gpu(numbers) = device else {
            return Ok(Self { instructions, cards: Vec::new(), threads });
        };
        let cards = open_cards(numbers)?;
        let threads = threads.unwrap_or_else(|| default_workers(&cards, default_threads()));
        if threads < cards.len() {
            return Err(Error::Invalid(format!("{0} GPU queues need at least {0} threads", cards.len())));
        }
        Ok(Self { instructions, cards, threads: Some(threads) })
    }

    /// What a checkpoint calls it.
    pub(super) fn name(&self) -> String {
        let mut models: Vec<_> = self.cards.iter().map(|card| card.name().unwrap_or("GPU".into())).collect();
        models.dedup();
        if models.is_empty() { processor_name() } else { models.join(", ") }
    }

    pub(super) fn device(&self) -> Device {
        if self.cards.is_empty() {
            Device::Cpu
        } else {
            Device::Gpu(self.cards.iter().map(|card| card.number()).collect())
        }
    }
}
