import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** Makes so many Deflaters, and ends none. Each has 256 KB of zlib's. */
public class Archiver {
    static final List<Deflater> kept = new ArrayList<>();

    static void compress() {
        kept.add(new Deflater());
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++)
            compress();
    }
}
