package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class BucketTest {
    @Test
    public void clamps() {
        assertEquals(5, Bucket.clamp(9, 5));
        assertEquals(3, Bucket.clamp(3, 5));
    }

    @Test
    public void fits() {
        assertEquals(true, Bucket.fits(3, 5));
        assertEquals(false, Bucket.fits(0, 5));
    }
}
