//! The name server of a sandbox. Without `resolv.conf`, a resolver asks port 53 of this machine, over a socket that leads only here.

use std::net::IpAddr;
use std::sync::Arc;

use simple_dns::rdata::RData;
use simple_dns::{CLASS, Packet, PacketFlag, QTYPE, RCODE, ResourceRecord, TYPE};
use tokio::io;
use tokio::net::UnixDatagram;

use super::names::Names;

/// So many fit into a datagram of the usual size.
const MAX_ANSWERS: usize = 8;
const SECONDS_TO_LIVE: u32 = 30;

/// `socket` is one end of a connected pair, whose other end the server takes for a UDP socket.
pub async fn serve(socket: UnixDatagram, names: Arc<Names>) -> io::Result<()> {
    let mut query = [0; 1024];
    loop {
        let length = socket.recv(&mut query).await?;
        socket
            .send(&reply_to(&query[..length], &names).await?)
            .await?;
    }
}

/// Only addresses are answered. Anything that is not a query ends the conversation.
async fn reply_to(query: &[u8], names: &Names) -> io::Result<Vec<u8>> {
    let query = Packet::parse(query).map_err(io::Error::other)?;
    let question = query.questions.first().ok_or(io::ErrorKind::InvalidData)?;
    let mut reply = Packet::new_reply(query.id());
    reply.set_flags(PacketFlag::RECURSION_DESIRED | PacketFlag::RECURSION_AVAILABLE);
    reply.questions.push(question.clone());

    let asks_for = |kind| question.qtype == QTYPE::TYPE(kind);
    let addresses = if asks_for(TYPE::A) || asks_for(TYPE::AAAA) {
        names.look_up(&question.qname.to_string()).await
    } else {
        Vec::new()
    };
    if addresses.is_empty() {
        *reply.rcode_mut() = RCODE::NameError;
    }
    let records = addresses.iter().map(|address| match *address {
        IpAddr::V4(address) => RData::A(address.into()),
        IpAddr::V6(address) => RData::AAAA(address.into()),
    });
    for record in records
        .filter(|record| asks_for(record.type_code()))
        .take(MAX_ANSWERS)
    {
        reply.answers.push(ResourceRecord::new(
            question.qname.clone(),
            CLASS::IN,
            SECONDS_TO_LIVE,
            record,
        ));
    }
    reply.build_bytes_vec_compressed().map_err(io::Error::other)
}
