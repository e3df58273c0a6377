//! Writing a listing, and mending one that was cut off.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::ControlFlow;

use super::batch::{Found, MOST_SUBTREES, Window};
use super::text::{Printer, Text};
use super::{List, Listing, Solutions};
use crate::board::{Encoding, Format, svg};
use crate::error::{Error, Result};
use crate::run::{Queued, Supervisor, in_order};
use crate::simd::Simd;

/// The share of the job that counting the boards beforehand is taken to be.
const COUNTED: f64 = 0.05;

/// What [`List::write`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// The number of boards written.
    pub boards: u128,
    /// The number of threads used.
    pub threads: usize,
    /// The vector instructions used.
    pub simd: Simd,
}

/// A batch's solutions, and their text if a worker made it.
struct Printed {
    found: Found,
    text: Option<Text>,
}

impl Queued for Printed {
    fn bytes(&self) -> usize {
        self.found.bytes() + self.text.as_ref().map_or(0, Text::capacity)
    }
}

impl List {
    /// Writes the solutions to `out`, which needs no buffer. Memory stays bounded however slow it is.
    ///
    /// [`Format::Npy`] begins with the number of boards, so they are counted first. [`List::write_seekable`]
    /// spares that.
    pub fn write(&self, format: Format, mut out: impl Write + Send) -> Result<Listed> {
        Supervisor::run(&self.settings, |supervisor| {
            if format == Format::Svg {
                return self.draw(&mut out, supervisor);
            }
            let encoding = self.encoding(format)?;
            let counted =
                encoding.opens_with_count().then(|| self.count_for(supervisor, COUNTED)).transpose()?;
            let listed = self.print(encoding, counted, &mut out, supervisor)?;
            match counted.filter(|&counted| counted != listed.boards) {
                Some(counted) => Err(Error::SelfCheck(format!(
                    "{counted} boards were counted, and {} listed",
                    listed.boards
                ))),
                None => Ok(listed),
            }
        })
    }

    /// Like [`List::write`], but goes back to write the number of boards, where the format begins with that.
    /// A file must not be open for appending.
    pub fn write_seekable(&self, format: Format, mut out: impl Write + Seek + Send) -> Result<Listed> {
        let encoding = self.encoding(format)?;
        if !encoding.opens_with_count() {
            return self.write(format, out);
        }
        Supervisor::run(&self.settings, |supervisor| {
            let start = out.stream_position().map_err(Error::io("write the boards"))?;
            let listed = self.print(encoding, None, &mut out, supervisor)?;
            overwrite(&mut out, start, &encoding.opening(listed.boards))
                .map_err(Error::io("write the boards"))?;
            Ok(listed)
        })
    }

    /// Makes a whole listing of a `file` in which this one was cut off, and returns the boards that it keeps.
    /// Skipping that many more lists the rest. Nothing can be kept of a picture.
    pub fn salvage(&self, format: Format, mut file: &File) -> Result<u64> {
        let encoding = self.encoding(format)?;
        let mut mend = || {
            let boards =
                if format == Format::Svg { 0 } else { encoding.boards_within(file.metadata()?.len()) };
            file.set_len(encoding.end_of(boards))?;
            overwrite(&mut file, 0, &encoding.opening(boards.into()))?;
            // On a full disk the closing may not fit. The boards are whole even so.
            let _ = overwrite(&mut file, encoding.end_of(boards), encoding.closing());
            Ok(boards)
        };
        mend().map_err(Error::io("mend the listing"))
    }

    fn encoding(&self, format: Format) -> Result<Encoding> {
        Ok(Encoding { format, n: self.finder()?.board.n, base: self.base })
    }

    /// Unless the boards were `counted`, the opening says that there are none.
    fn print(
        &self,
        encoding: Encoding,
        counted: Option<u128>,
        out: &mut dyn Write,
        supervisor: &Supervisor,
    ) -> Result<Listed> {
        let printer = Printer::new(encoding);
        let before = if counted.is_some() { COUNTED } else { 0.0 };
        let mut listing = self.start(printer.subtrees_a_batch(), supervisor, before..1.0)?;
        let (finder, threads) = (listing.finder, listing.pool.workers());
        let mut listed = Listed { boards: 0, threads, simd: finder.instructions.simd() };
        // Workers build the text only if all of it is wanted.
        let prints_all = listing.window == Window::default();
        let mut write = |text: &[u8]| out.write_all(text).map_err(Error::io("write the boards"));

        write(&encoding.opening(counted.unwrap_or(0)))?;
        let new_worker = |_| {
            let (mut find, printer) = (finder.worker(), &printer);
            move |batch| {
                let found = find(batch);
                Printed { text: prints_all.then(|| printer.print(&found, 0..found.len())), found }
            }
        };
        while listing.refill()? {
            let Listing { pool, batches, window, meter, .. } = &mut listing;
            let mut outcome = Ok(());
            in_order(pool, batches, new_worker, |Printed { text, found }| {
                let wanted = window.take(found.len());
                let text = text.unwrap_or_else(|| printer.print(&found, wanted.clone()));
                outcome = write(text.bytes(listed.boards == 0)).and_then(|()| meter.pass(&found, *window));
                listed.boards += wanted.len() as u128;
                printer.recycle(text);
                if outcome.is_err() || window.is_closed() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            outcome?;
        }
        write(encoding.closing())?;
        Ok(listed)
    }

    fn draw(&self, out: &mut dyn Write, supervisor: &Supervisor) -> Result<Listed> {
        let listing = self.start(MOST_SUBTREES, supervisor, 0.0..1.0)?;
        let (threads, simd) = (listing.pool.workers(), listing.finder.instructions.simd());
        let boards: Vec<_> = Solutions::new(listing, false).take(svg::MAX_BOARDS + 1).collect();
        supervisor.check()?;
        if boards.len() > svg::MAX_BOARDS {
            let most = svg::MAX_BOARDS;
            return Err(Error::TooLarge(format!(
                "a picture holds at most {most} boards; set a limit of {most} or less"
            )));
        }
        svg::write(&self.puzzle, &boards, out).map_err(Error::io("write the boards"))?;
        Ok(Listed { boards: boards.len() as u128, threads, simd })
    }
}

/// Writes `bytes` at `place`, and leaves `out` where it was.
fn overwrite(out: &mut (impl Write + Seek), place: u64, bytes: &[u8]) -> io::Result<()> {
    let end = out.stream_position()?;
    out.seek(SeekFrom::Start(place))?;
    out.write_all(bytes)?;
    out.seek(SeekFrom::Start(end)).map(drop)
}
