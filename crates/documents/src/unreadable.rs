/// Why a file gives no text, in words for the person who brought it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("It is an image.")]
    Image,
    #[error("It is not Markdown, MDX, HTML, text, CSV, PDF or Word.")]
    NoDocument,
    #[error("Its format is not read. Save it as {0}.")]
    SaveAs(&'static str),
    #[error("It is an archive. Only a zip that is imported by itself is opened.")]
    Archive,
    #[error("It is not {0} text. Save it as UTF-8.")]
    Encoding(&'static str),
    #[error("It is not UTF-8 text. Save it as “CSV UTF-8”.")]
    CsvEncoding,
    #[error("It holds a NUL character. Save it as UTF-8 text.")]
    Nul,
    #[error("Its front matter says that it is a draft.")]
    Draft,
    #[error("It has no text.")]
    Empty,
    #[error("It is damaged, or is not what its name says.")]
    Broken,
    #[error("A quotation mark in the row that begins on line {0} is never closed.")]
    OpenQuote(u64),
    #[error("It needs a password. Save a copy without one.")]
    Encrypted,
    #[error("It needs a password, or is in Word's old format. Save it as .docx without a password.")]
    EncryptedOrOld,
    #[error("Its pages are pictures, as in a scan. Run it through text recognition (OCR) first.")]
    Scanned,
    #[error("Its fonts do not say which letters they draw. Export it again, or run it through text recognition (OCR).")]
    UnknownLetters,
    #[error("It is too large to convert. Split it.")]
    TooLarge,
    #[error("Its elements are nested too deeply.")]
    TooDeep,
    #[error("Converting it takes too long. Split it.")]
    TooSlow,
}
